// A modal dialog with steps. The browser keeps the focus inside, and closes it on Escape.

import { fill, h, iconButton } from "./dom.js";
import { t } from "./texts.js";

export class Dialog {
  #body = h("div", { class: "body" });
  #footer = h("footer");
  #element;

  constructor(page, title, onClose = () => {}) {
    const heading = h("h2", { id: "dialog-title" }, title);
    const close = iconButton("close", t("close"), () => this.close());
    const onclose = () => {
      this.#element.remove();
      onClose();
    };
    const attributes = { "aria-labelledby": heading.id, onclose };
    this.#element = h(
      "dialog",
      attributes,
      h("div", { class: "head" }, close, heading),
      this.#body,
      this.#footer,
    );
    page.shadowRoot.append(this.#element);
    this.#element.showModal();
  }

  get isOpen() {
    return this.#element.open;
  }

  /** Shows a step, with the focus where the user goes on. */
  step(content, ...buttons) {
    fill(this.#body, content);
    fill(this.#footer, buttons);
    const next =
      this.#body.querySelector("input, .choice:enabled") ?? this.#footer.lastElementChild;
    next?.focus();
  }

  close() {
    this.#element.close();
  }
}

export const busy = (text) =>
  h("p", { class: "busy", role: "status" }, h("span", { class: "spinner" }), text);
