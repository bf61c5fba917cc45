// Chooses one of the home's names, or takes the words as they are typed.

import { button, fill, h, icon } from "./dom.js";
import { t } from "./texts.js";

const MOST_SHOWN = 50;
const LONGEST_NAME = 255;
const ICONS = {
  name: "devices",
  area: "texture-box",
  floor: "home-floor-0",
  hotword: "format-list-checks",
};

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** `about` has an `entry_id`. With an `item` too, the names that sound like that come first. */
export function namePicker(page, about, onChoose) {
  let names = [];
  const list = h("div", { class: "names" });
  const choice = (symbol, label, kind, name) =>
    button([icon(symbol), h("span", {}, label), h("small", {}, kind)], () => onChoose(name), {
      class: "choice",
    });
  const refresh = () => {
    const typed = input.value.trim();
    const found = names.filter(([name]) => plain(name).includes(plain(typed))).slice(0, MOST_SHOWN);
    const isNew = typed && !found.some(([name]) => plain(name) === plain(typed));
    fill(
      list,
      found.map(([name, kind]) => choice(ICONS[kind], name, t(`name_kind_${kind}`), name)),
      isNew && choice("keyboard-outline", t("use_typed", { text: typed }), "", typed),
    );
  };
  const onkeydown = (event) => {
    if (event.key === "ArrowDown") list.firstElementChild?.focus();
    else if (event.key === "Enter" && input.value.trim()) list.firstElementChild.click();
    else return;
    event.preventDefault();
  };
  const input = h("input", {
    type: "text",
    maxlength: LONGEST_NAME,
    autocomplete: "off",
    oninput: refresh,
    onkeydown,
  });
  page.api.call("names", about).then((result) => {
    names = result.names ?? [];
    refresh();
  });
  return [h("label", { class: "field" }, h("span", {}, t("name_field")), input), list];
}
