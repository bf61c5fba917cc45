// "What was heard": the live list, with its filter and each item's way to a fix.

import { button, h, icon, show, showRows } from "./dom.js";
import { openCorrection } from "./fix-dialog.js";
import { itemDetails, playButton } from "./item.js";
import { clock, t } from "./texts.js";

const FILTERS = ["all", "command", "wake", "near_miss"];
const ICONS = {
  command: "message-text-outline",
  wake: "ear-hearing",
  near_miss: "ear-hearing-off",
};

export class HeardList {
  #page;
  #filter = "all";
  #head = h("div", { class: "head" });
  #filters = h("div", { class: "filters", role: "group", "aria-label": t("filter") });
  #rows = h("ul", { class: "items", "aria-label": t("heard") });
  #empty = h("div", { class: "empty" });

  constructor(page) {
    this.#page = page;
    this.element = h(
      "section",
      { class: "card heard" },
      this.#head,
      this.#filters,
      this.#rows,
      this.#empty,
    );
  }

  update({ items, changes, privacy, servers }) {
    const chosen = items
      .filter((item) => this.#filter === "all" || item.kind === this.#filter)
      .map((item) => ({ ...item, change: changes.find((change) => change.item === item.id)?.id }));
    const clear = () => button(t("clear"), () => this.#page.run("clear"));
    show(this.#head, items.length > 0, (any) => [h("h2", {}, t("heard")), any && clear()]);
    show(
      this.#filters,
      items.length > 0 && this.#filter,
      (any) => any && FILTERS.map((f) => this.#chip(f)),
    );
    showRows(this.#rows, chosen, (item) => this.#row(item));
    let why = items.length ? "empty_filter" : "empty";
    if (!privacy.list) why = "empty_off";
    if (!servers.length) why = "empty_away";
    show(
      this.#empty,
      !chosen.length && why,
      (key) => key && [icon("ear-hearing"), h("p", {}, t(key))],
    );
  }

  #chip(filter) {
    const choose = () => {
      this.#filter = filter;
      this.update(this.#page.state);
    };
    return button(t(`filter_${filter}`), choose, {
      "aria-pressed": String(filter === this.#filter),
    });
  }

  #row(item) {
    const page = this.#page;
    const when = `${t(`kind_${item.kind}`)} · ${clock(item.time, page.timeFormat)}`;
    const fix = item.change
      ? [
          h("span", { class: "fixed" }, icon("check"), t("fixed")),
          button(t("undo"), () => page.run("undo", { change: item.change })),
        ]
      : item.text !== "" &&
        button(t(`fix_${item.kind}`), () => openCorrection(page, item), { class: "tonal" });
    return [
      h("span", { class: `badge ${item.kind}` }, icon(ICONS[item.kind])),
      h("div", { class: "details" }, h("div", { class: "secondary" }, when), itemDetails(item)),
      h("div", { class: "actions" }, playButton(page, item), fix),
    ];
  }
}
