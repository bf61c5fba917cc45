// One lesson on the server. It lasts only while this page is in view and keeps renewing it.

import { h } from "./dom.js";
import { Microphone } from "./microphone.js";

const RENEW_MS = 3000;

export class Lesson {
  isOver = false;
  /** A dot that shows that it listens, and grows with the microphone's level. */
  level = h("span", { class: "listening" });
  #api;
  #entryId;
  #id;
  #onEnd;
  #cleanUps = [];

  constructor(api, subject, usesMicrophone, { onProgress, onEnd }) {
    this.#api = api;
    this.#entryId = subject.entry_id;
    this.#onEnd = onEnd;
    this.#begin(subject, usesMicrophone, onProgress);
  }

  call(action, fields = {}) {
    return this.#api.call("lesson", {
      entry_id: this.#entryId,
      lesson: this.#id,
      action,
      ...fields,
    });
  }

  stop() {
    this.isOver = true;
    for (const cleanUp of this.#cleanUps.splice(0)) cleanUp();
  }

  async #begin(subject, usesMicrophone, onProgress) {
    let rate;
    if (usesMicrophone) {
      const microphone = new Microphone();
      try {
        rate = await microphone.open((audio, peak) => this.#hear(audio, peak));
      } catch {
        microphone.close();
        this.#end({ code: "no-microphone" });
      }
      this.#cleanUps.push(() => microphone.close());
      if (this.isOver) return this.stop();
    }
    const onEvent = (progress) => {
      if (progress.refusal) return this.#end(progress.refusal);
      if (progress.ended) return this.#end({ code: `lesson-${progress.ended}` });
      this.#id = progress.lesson;
      onProgress(progress);
    };
    const onLost = () => this.#end({ code: "lesson-disconnected" });
    const onHidden = () => document.hidden && this.#end({ code: "lesson-hidden" });
    const renewing = setInterval(() => this.#id && this.call("renew"), RENEW_MS);
    document.addEventListener("visibilitychange", onHidden);
    this.#cleanUps.push(
      this.#api.subscribe("teach", { ...subject, rate }, onEvent, onLost),
      () => clearInterval(renewing),
      () => document.removeEventListener("visibilitychange", onHidden),
    );
  }

  #hear(audio, peak) {
    this.level.style.setProperty("--level", Math.sqrt(peak));
    if (this.#id && !this.isOver) this.call("audio", { audio });
  }

  #end(refusal) {
    if (this.isOver) return;
    this.stop();
    this.#onEnd(refusal);
  }
}
