// The cards around the list: "Is it working?", teaching, the changes made, and privacy.

import { button, h, icon, levelIcon, link } from "./dom.js";
import { changeLines } from "./fix-preview.js";
import { openTeaching } from "./teach-dialog.js";
import { t } from "./texts.js";

export function healthCard(findings) {
  const row = ({ level, key, values, server, link: href }) =>
    h(
      "li",
      {},
      levelIcon(level),
      h("span", {}, server && h("strong", {}, `${server}: `), t(`finding_${key}`, values)),
      href && link(t(`link_${href.split("/")[2]}`), href),
    );
  return [h("h2", {}, t("health")), h("ul", { class: "findings" }, findings.map(row))];
}

export function teachCard(page, servers) {
  const choice = (symbol, label, subject) =>
    button(
      [icon(symbol), h("span", {}, label), icon("chevron-right")],
      () => openTeaching(page, subject),
      {
        class: "choice",
      },
    );
  const transcribing = servers.find((server) => server.transcribes);
  const choices = servers.flatMap(({ entry_id, phrases }) =>
    phrases.map(({ name, text }) =>
      choice("account-voice", t("teach_phrase", { text }), { entry_id, phrase: name, text }),
    ),
  );
  if (transcribing) {
    choices.push(choice("tag-outline", t("teach_name"), { entry_id: transcribing.entry_id }));
  }
  return choices.length > 0 && [h("h2", {}, t("teach")), h("p", {}, t("teach_intro")), choices];
}

export function changesCard(page, changes) {
  const row = ({ id, subject, fix }) =>
    h(
      "li",
      {},
      h(
        "div",
        {},
        h("div", {}, subject),
        changeLines(fix).map((line) => h("div", { class: "secondary" }, line)),
      ),
      button(t("undo"), () => page.run("undo", { change: id })),
    );
  return (
    changes.length > 0 && [
      h("h2", {}, t("changes")),
      h("ul", { class: "settings" }, changes.map(row)),
    ]
  );
}

export function privacyCard(page, privacy) {
  const toggle = (key, disabled) => {
    const onclick = (event) => {
      event.preventDefault(); // It moves when the setting has.
      page.run("privacy", { ...privacy, [key]: !privacy[key] });
    };
    const about = [
      h("div", {}, t(`keep_${key}`)),
      h("div", { class: "secondary" }, t(`keep_${key}_about`)),
    ];
    const input = h("input", {
      type: "checkbox",
      role: "switch",
      checked: privacy[key],
      disabled,
      onclick,
    });
    return h("li", {}, h("label", {}, h("div", {}, about), input));
  };
  const toggles = [toggle("list", false), toggle("audio", !privacy.list)];
  return "list" in privacy && [h("h2", {}, t("privacy")), h("ul", { class: "settings" }, toggles)];
}
