// Builds elements. Strings only ever become text nodes, so nothing that was heard can be markup.

/** An element. `onclick` and the like add listeners, and false or null leaves an attribute out. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter(Boolean);

export const icon = (name) => h("ha-icon", { icon: `mdi:${name}`, "aria-hidden": "true" });

export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label);

export const iconButton = (name, label, onclick) =>
  button(icon(name), onclick, { class: "icon", "aria-label": label, title: label });

const LEVEL_ICONS = {
  ok: "check-circle",
  info: "information-outline",
  warning: "alert-outline",
  error: "alert-circle-outline",
};

export const levelIcon = (level) =>
  h("span", { class: `level ${level}` }, icon(LEVEL_ICONS[level]));

export const alertBox = (level, text, ...actions) =>
  h(
    "div",
    { class: `alert ${level}`, role: "alert" },
    levelIcon(level),
    h("span", {}, text),
    actions,
  );

const controlsOf = (element) => [...element.querySelectorAll("button, input, a")];

/** Replaces an element's children. The keyboard's focus stays on the control in the same place. */
export function fill(element, ...children) {
  const place = controlsOf(element).indexOf(element.getRootNode().activeElement);
  element.replaceChildren(...present(children));
  const controls = controlsOf(element);
  if (place >= 0) controls[Math.min(place, controls.length - 1)]?.focus({ preventScroll: true });
}

const shown = new WeakMap();

/** Fills an element, unless it already shows this data. */
export function show(element, data, render) {
  const signature = JSON.stringify(data);
  if (shown.get(element) === signature) return;
  shown.set(element, signature);
  fill(element, render(data));
}

/** Keeps a row for each item, and touches only those that are new, changed or gone. */
export function showRows(list, items, render) {
  const wanted = new Set(items.map((item) => item.id));
  const rows = new Map();
  for (const row of [...list.children]) {
    if (wanted.has(row.dataset.id)) rows.set(row.dataset.id, row);
    else row.remove();
  }
  items.forEach((item, place) => {
    const row = rows.get(item.id) ?? h("li", { "data-id": item.id });
    if (list.children[place] !== row) list.insertBefore(row, list.children[place] ?? null);
    show(row, item, render);
  });
}

/** Follows a link inside Home Assistant without loading it anew. */
export function link(label, href) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.pushState(null, "", href);
    window.dispatchEvent(new CustomEvent("location-changed"));
  };
  return h("a", { href, onclick, class: "button" }, label);
}
