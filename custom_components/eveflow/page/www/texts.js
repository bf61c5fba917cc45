// The page's words and numbers, in the user's language.

const LANGUAGES = ["en", "de"];
let texts = {};
let locale = "en";

export async function loadTexts(language) {
  const code = LANGUAGES.find((known) => known === language.split("-")[0]) ?? "en";
  texts = await (await fetch(new URL(`texts/${code}.json`, import.meta.url))).json();
  locale = language.startsWith(code) ? language : code;
}

/** A text with its values filled in. With a `count` of 1, its `_one` form is taken if it has one. */
export function t(key, values = {}) {
  const text = (values.count === 1 && texts[`${key}_one`]) || (texts[key] ?? key);
  return text.replace(/\{(\w+)\}/g, (_, name) => written(values[name]));
}

export const has = (key) => key in texts;

export const quoted = (text) => t("quoted", { text });

export const number = (value, digits) =>
  value.toLocaleString(locale, { minimumFractionDigits: digits, maximumFractionDigits: digits });

export const clock = (seconds, timeFormat) =>
  new Date(seconds * 1000).toLocaleTimeString(locale, {
    timeStyle: "medium",
    hour12: { 12: true, 24: false }[timeFormat],
  });

function written(value) {
  if (Array.isArray(value)) return new Intl.ListFormat(locale).format(value.map(quoted));
  return typeof value === "number" ? value.toLocaleString(locale) : (value ?? "");
}
