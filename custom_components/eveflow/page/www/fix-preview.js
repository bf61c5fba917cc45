// Says what a fix will change, or why there is none, and makes it only when asked.

import { alertBox, button, h } from "./dom.js";
import { note } from "./item.js";
import { has, quoted, t } from "./texts.js";

export const refusalText = (refusal) =>
  t(has(`refusal_${refusal.code}`) ? `refusal_${refusal.code}` : "refusal_rejected", refusal);

export function changeLines({ name, is_listed, added, removed = [], sensitivity, weight }) {
  const [from, to] = sensitivity ?? weight;
  const direction = to > from ? "up" : "down";
  return [
    name && !is_listed && t("change_new_name", { name }),
    added.length > 0 && t(name ? "change_sounds_like" : "change_spellings", { added }),
    removed.length > 0 && t("change_removed", { removed }),
    from !== to && t(name ? "change_weight" : `change_sensitivity_${direction}`, { from, to }),
  ].filter(Boolean);
}

/** The dialog's last step. `back` goes to the one before, if there is one. */
export function showProposal(page, dialog, { fix, refusal }, { entry_id, item, subject, back }) {
  const other = back
    ? button(t("back"), back)
    : button(t(fix ? "cancel" : "close"), () => dialog.close());
  if (refusal) {
    const level = refusal.code === "already-right" ? "ok" : "warning";
    dialog.step(alertBox(level, refusalText(refusal)), other);
    return;
  }
  const apply = async ({ currentTarget }) => {
    currentTarget.disabled = true;
    const result = await page.api.call("apply", { entry_id, fix, item });
    if (result.refusal) showProposal(page, dialog, result, { back });
    else dialog.close();
  };
  const lines = changeLines(fix).map((line) => h("li", {}, line));
  const content = [
    h("p", {}, t("will_change", { subject: fix.name ?? subject })),
    h("ul", { class: "preview" }, lines),
    outcome(fix),
    fix.left_out.map((refused) => note("info", `${t("left_out")} ${refusalText(refused)}`)),
    h("p", { class: "secondary" }, t(fix.name ? "stored_name" : "stored_phrase")),
  ];
  dialog.step(content, other, button(t("apply"), apply, { class: "filled" }));
}

function outcome({ corrected, right, also, sensitivity }) {
  const isStricter = sensitivity && sensitivity[1] < sensitivity[0];
  const lines = [
    also > 0 && note("info", t(isStricter ? "also_missed" : "also_woken", { count: also })),
  ];
  if (right?.length > 1) {
    const count = right.filter(Boolean).length;
    const level = count === right.length ? "ok" : "warning";
    return [note(level, t("tries_right", { count, tries: right.length })), lines];
  }
  if (corrected?.length && right?.[0] !== false) {
    return [note("ok", t("would_read", { text: quoted(corrected[0]) })), lines];
  }
  if (!right) return [note("info", t("unchecked")), lines];
  if (corrected) return [note("warning", t("would_still_miss")), lines];
  return [note("ok", t(right[0] ? "would_wake" : "would_not_wake")), lines];
}
