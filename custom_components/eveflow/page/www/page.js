// The Eveflow page. It shows what the integration sends, and decides nothing itself.

import { Api } from "./api.js";
import { changesCard, healthCard, privacyCard, teachCard } from "./cards.js";
import { alertBox, button, h, iconButton, show } from "./dom.js";
import { refusalText } from "./fix-preview.js";
import { HeardList } from "./heard-list.js";
import { loadTexts, t } from "./texts.js";

const NO_STATE = { findings: [], items: [], servers: [], changes: [], privacy: {} };

class EveflowPage extends HTMLElement {
  state = NO_STATE;
  #hass;
  #language;
  #parts;
  #stopFollowing;

  constructor() {
    super();
    this.attachShadow({ mode: "open" });
  }

  set hass(hass) {
    this.#hass = hass;
    this.toggleAttribute("dark", Boolean(hass.themes?.darkMode));
    this.toggleAttribute("no-sidebar", hass.dockedSidebar === "always_hidden");
    this.#start();
  }

  set narrow(narrow) {
    this.toggleAttribute("is-narrow", narrow);
  }

  get timeFormat() {
    return this.#hass.locale?.time_format;
  }

  connectedCallback() {
    this.#start();
  }

  disconnectedCallback() {
    this.#stopFollowing?.();
    this.#language = undefined;
    for (const dialog of this.shadowRoot.querySelectorAll("dialog")) dialog.close();
  }

  /** Runs a command, and says so if it is refused. */
  async run(name, fields) {
    const result = await this.api.call(name, fields);
    if (result.refusal) this.#fire("hass-notification", { message: refusalText(result.refusal) });
    return result;
  }

  async #start() {
    const language = this.#hass?.language;
    if (!this.isConnected || !language || language === this.#language) return;
    this.#language = language;
    await loadTexts(language);
    if (language !== this.#language) return;
    this.#stopFollowing?.();
    this.api = new Api(this.#hass.connection);
    this.#build();
    this.#stopFollowing = this.api.follow(
      (news) => this.#update({ ...this.state, ...news }, false),
      () => this.#update(NO_STATE, true),
    );
  }

  #build() {
    const card = () => h("section", { class: "card" });
    const parts = { notices: h("div", { class: "notices" }), heard: new HeardList(this) };
    for (const name of ["health", "teach", "changes", "privacy"]) parts[name] = card();
    this.#parts = parts;
    const menu = iconButton("menu", t("menu"), () => this.#fire("hass-toggle-menu"));
    const side = h("div", { class: "side" }, parts.teach, parts.changes, parts.privacy);
    parts.health.classList.add("health");
    const body = h(
      "div",
      { class: "page", hidden: true },
      h("header", {}, menu, h("h1", {}, "Eveflow")),
      h("main", {}, parts.notices, parts.health, parts.heard.element, side),
    );
    const href = new URL("page.css", import.meta.url);
    const styles = h("link", { rel: "stylesheet", href, onload: () => (body.hidden = false) });
    this.shadowRoot.replaceChildren(styles, body);
  }

  #update(state, isLost) {
    this.state = state;
    const parts = this.#parts;
    const isOutdated = Boolean(state.url) && !import.meta.url.includes(state.url);
    const notices = { isOutdated, audio: state.privacy.audio, teaching: state.teaching };
    const findings = isLost ? [{ level: "info", key: "waiting" }] : state.findings;
    const teachable = state.servers.map(({ streams, ...server }) => server);
    show(parts.notices, notices, (data) => this.#notices(data));
    show(parts.health, findings, healthCard);
    show(parts.teach, teachable, (servers) => teachCard(this, servers));
    show(parts.changes, state.changes, (changes) => changesCard(this, changes));
    show(parts.privacy, state.privacy, (privacy) => privacyCard(this, privacy));
    parts.heard.update(state);
  }

  #notices({ isOutdated, audio, teaching }) {
    const stopKeeping = () => this.run("privacy", { list: true, audio: false });
    return [
      isOutdated &&
        alertBox(
          "warning",
          t("outdated"),
          button(t("reload"), () => location.reload()),
        ),
      teaching && alertBox("info", t("teaching_now")),
      audio && alertBox("warning", t("audio_kept"), button(t("switch_off"), stopKeeping)),
    ];
  }

  #fire(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
  }
}

// After an update, a tab that stayed open loads the new files beside the old.
if (!customElements.get("eveflow-page")) customElements.define("eveflow-page", EveflowPage);
