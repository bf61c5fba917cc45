// How one wake, near miss, command or try is shown.

import { h, iconButton, levelIcon } from "./dom.js";
import { number, quoted, t } from "./texts.js";

// The bar reaches this far to each side of the threshold, which holds every near miss.
const BAR_REACH = 8;
const UNDERSTANDING_LEVELS = { understood: "ok", not_exposed: "warning", no_match: "warning" };

export const itemDetails = (item) => [
  item.kind === "command" ? commandDetails(item) : phraseDetails(item),
  item.audio_problem && note("warning", t(`audio_${item.audio_problem}`)),
];

export const note = (level, text) =>
  h("div", { class: "note" }, levelIcon(level), h("span", {}, text));

const secondary = (text) => h("div", { class: "secondary" }, text);

const lettersOf = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");

function commandDetails({ text, free_text, plain_text, understanding, wait_ms }) {
  if (!text) return h("div", { class: "said none" }, t("no_words"));
  const differs = (one, other) => one && lettersOf(one) !== lettersOf(other);
  return [
    h("div", { class: "said" }, quoted(text)),
    differs(free_text, text) && secondary(t("before_sentence", { text: free_text })),
    differs(plain_text, free_text) && secondary(t("before_name", { text: plain_text })),
    understanding && note(UNDERSTANDING_LEVELS[understanding], t(understanding)),
    wait_ms != null && secondary(t("wait", { seconds: number(wait_ms / 1000, 1) })),
  ];
}

function phraseDetails({ kind, phrase, score, threshold, heard }) {
  const share = Math.min(1, Math.max(0.03, 0.5 + (score - threshold) / (2 * BAR_REACH)));
  const figures = [
    t("score", { score: number(score, 1) }),
    t("threshold", { threshold: number(threshold, 1) }),
  ];
  const filled = h("div");
  filled.style.width = `${100 * share}%`;
  const meter = {
    role: "meter",
    "aria-label": figures.join(", "),
    "aria-valuenow": Math.round(100 * share),
  };
  return [
    h("div", { class: "said" }, phrase),
    heard.length > 0 && secondary(t("sounded_like", { text: heard[0] })),
    h("div", { class: `bar ${kind}`, ...meter }, filled),
    h(
      "div",
      { class: "scale secondary" },
      figures.map((figure) => h("span", {}, figure)),
    ),
  ];
}

let playing;

export function playButton(page, { entry_id, id, has_audio }) {
  const play = async () => {
    const { wav } = await page.run("audio", { entry_id, item: id });
    playing?.pause();
    if (!wav) return;
    playing = new Audio(`data:audio/wav;base64,${wav}`);
    playing.play().catch(() => {}); // It was paused for another before it began.
  };
  return has_audio && iconButton("play-circle-outline", t("play"), play);
}
