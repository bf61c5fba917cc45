// "It should have been …", "That was me" and "That wasn't me".

import { busy, Dialog } from "./dialog.js";
import { h } from "./dom.js";
import { showProposal } from "./fix-preview.js";
import { namePicker } from "./name-picker.js";
import { quoted, t } from "./texts.js";

export function openCorrection(page, item) {
  const dialog = new Dialog(page, t(`fix_${item.kind}`));
  const about = { entry_id: item.entry_id, item: item.id };
  const propose = async (fields, back) => {
    dialog.step(busy(t("working")));
    const result = await page.api.call("correct", { ...about, ...fields });
    showProposal(page, dialog, result, { ...about, subject: item.phrase, back });
  };
  const pick = () =>
    dialog.step([
      h("p", {}, h("span", { class: "secondary" }, t("eveflow_wrote")), h("br"), quoted(item.text)),
      namePicker(page, about, (name) => propose({ name }, pick)),
    ]);
  if (item.kind === "command") pick();
  else propose({});
}
