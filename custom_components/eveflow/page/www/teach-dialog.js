// "Say it three times": choose what and how, show each try, and propose what fits the voice.

import { busy, Dialog } from "./dialog.js";
import { alertBox, button, h, icon, iconButton, show, showRows } from "./dom.js";
import { refusalText, showProposal } from "./fix-preview.js";
import { itemDetails, note, playButton } from "./item.js";
import { Lesson } from "./lesson.js";
import { canRecord } from "./microphone.js";
import { namePicker } from "./name-picker.js";
import { t } from "./texts.js";

/** `subject` has an `entry_id`, and for a wake phrase its `phrase` and `text`. */
export function openTeaching(page, subject) {
  new Teaching(page, subject);
}

class Teaching {
  #page;
  #subject;
  #dialog;
  #lesson;
  #progress;
  /** Shows the latest progress, while the tries are what the dialog shows. */
  #showProgress;

  constructor(page, subject) {
    this.#page = page;
    this.#subject = subject;
    this.#dialog = new Dialog(page, t("teach"), () => this.#lesson?.stop());
    if (subject.phrase) this.#chooseSource();
    else this.#chooseName();
  }

  #chooseName() {
    const choose = (name) => {
      this.#subject = { ...this.#subject, name, text: name };
      this.#chooseSource();
    };
    this.#dialog.step([
      h("p", {}, t("which_name")),
      namePicker(this.#page, { entry_id: this.#subject.entry_id }, choose),
    ]);
  }

  #chooseSource(problem) {
    const { entry_id, phrase, text } = this.#subject;
    const streams = this.#page.state.servers.find(
      (server) => server.entry_id === entry_id,
    )?.streams;
    const choice = (source, symbol, obstacle) => {
      const label = h(
        "span",
        {},
        t(`source_${source}`),
        h("small", {}, t(obstacle || `source_${source}_about`)),
      );
      const attributes = { class: "choice", disabled: Boolean(obstacle) };
      return button(
        [icon(symbol), label, icon("chevron-right")],
        () => this.#begin(source),
        attributes,
      );
    };
    const content = [
      problem && alertBox("warning", problem),
      h("p", {}, t("which_source", { text })),
      choice("satellite", "speaker", phrase && !streams && "source_not_streaming"),
      choice("browser", "microphone-outline", !canRecord() && "source_insecure"),
      h("p", { class: "secondary" }, t("teach_privacy")),
    ];
    this.#dialog.step(content, !phrase && button(t("back"), () => this.#chooseName()));
  }

  #begin(source) {
    const { entry_id, phrase, name } = this.#subject;
    this.#progress = this.#showProgress = undefined;
    this.#dialog.step(busy(t("starting")));
    this.#lesson = new Lesson(this.#page.api, { entry_id, phrase, name }, source === "browser", {
      onProgress: (progress) => {
        const isFirst = !this.#progress;
        this.#progress = progress;
        if (isFirst) this.#listen(source);
        this.#showProgress?.();
      },
      onEnd: (refusal) => this.#chooseSource(refusalText(refusal)),
    });
  }

  #listen(source) {
    const { phrase, text } = this.#subject;
    const rows = h("ol", { class: "items tries" });
    const status = h("div", { role: "status" });
    const propose = button(t("propose"), () => this.#propose(), { class: "filled" });
    const instruction = t(phrase ? "say_phrase" : `say_name_${source}`, { text });
    const content = [
      h("p", { class: "said" }, instruction),
      rows,
      status,
      note("info", t("nothing_acted_on")),
    ];
    this.#showProgress = () => {
      const { tries, wanted, ignored } = this.#progress;
      const numbered = tries.map((item, index) => ({ ...item, age: 0, number: index + 1 }));
      showRows(rows, numbered, (item) => this.#try(item));
      show(status, [tries.length, ignored > 0], ([count, anyIgnored]) => {
        if (count >= wanted) return null;
        const level = this.#lesson.level;
        const listening = h(
          "p",
          { class: "busy" },
          level,
          t("listening", { number: count + 1, wanted }),
        );
        return [listening, anyIgnored && h("p", { class: "secondary" }, t("ignored", { text }))];
      });
      propose.disabled = tries.length < wanted;
      if (!propose.disabled) propose.focus();
    };
    this.#dialog.step(
      content,
      button(t("cancel"), () => this.#dialog.close()),
      propose,
    );
    this.#showProgress();
  }

  #try(item) {
    const isRight = item.kind === "wake" || item.has_name;
    const verdict = t(
      `try_${item.kind === "command" ? "name" : "phrase"}_${isRight ? "right" : "wrong"}`,
    );
    const discard = () => this.#lesson.call("discard", { item: item.id });
    return [
      h("span", { class: `badge ${isRight ? "wake" : "near_miss"}` }, String(item.number)),
      h("div", { class: "details" }, h("div", {}, verdict), itemDetails({ ...item, phrase: "" })),
      h(
        "div",
        { class: "actions" },
        playButton(this.#page, { ...item, entry_id: this.#subject.entry_id }),
        iconButton("restore", t("try_again"), discard),
      ),
    ];
  }

  async #propose() {
    const lesson = this.#lesson;
    this.#showProgress = undefined;
    this.#dialog.step(busy(t("working")));
    const result = await lesson.call("propose");
    if (lesson.isOver) return;
    // The home needn't wait while the user reads.
    lesson.stop();
    const { entry_id, text } = this.#subject;
    showProposal(this.#page, this.#dialog, result, { entry_id, subject: text });
  }
}
