// Building the page. Strings only ever become text nodes, so nobody's text can become markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return put(element, children);
}

/** Replace an element's children, leaving out false, null and "". */
export function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** h("button.primary", {onclick}, "Save") */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag || "div"), { class: classes.join(" ") || null, ...attributes }, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const ICONS = {
  undo: "M9 5 4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3",
  clear: "M6 6l12 12M18 6 6 18",
  next: "M5 12h14M13 6l6 6-6 6",
  check: "M5 13l4.5 4.5L19 7",
  play: "M8 5.5v13l10-6.5z",
  again: "M19.5 12a7.5 7.5 0 1 1-2.5-5.6M18 3v4h-4",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  upload: "M12 16V5M7.5 9 12 4.5 16.5 9M5 20h14",
  bin: "M5 7h14M10 4h4M7 7l.8 13h8.4L17 7M10.5 11v5M13.5 11v5",
  pen: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  clock: "M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16zM12 8v4l3 2",
  warning: "M12 4 3 19.5h18zM12 10v4.5M12 17v.1",
  leave: "M10 5H5v14h5M10 12h10M16 8l4 4-4 4",
};

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

/** A button that cannot be pressed again while its action runs, and shows what the action throws. */
export function button(selector, action, ...children) {
  const element = h(`button${selector}`, { type: "button" }, children);
  element.addEventListener("click", () => busy(element, action));
  return element;
}

export async function busy(element, action, report = complain) {
  if (element.ariaBusy === "true") return;
  element.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    report(error);
  } finally {
    element.ariaBusy = null;
  }
}

/** A form that shows a failure of `submit` in itself, above its last child. */
export function form(selector, submit, ...children) {
  const problem = h(".problem", { role: "alert" });
  const element = h(`form${selector}`, { autocomplete: "off" }, children.slice(0, -1), problem, children.at(-1));
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    put(problem);
    const values = Object.fromEntries(new FormData(element));
    const report = (error) => put(problem, sentence(error.message));
    busy(element.querySelector("[type=submit]"), () => submit(values), report);
  });
  return element;
}

export const field = (label, control, hint) =>
  h("label.field", {}, h("span", {}, label), control, hint && h("small", {}, hint));

export function select(options, attributes = {}, chosen) {
  return h(
    "select",
    attributes,
    options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
}

export const notice = (kind, ...children) =>
  h(`.notice.${kind}`, {}, icon(kind === "good" ? "check" : "warning"), h("span", {}, children));

export const empty = (title, text, ...actions) =>
  h(
    "section.card.empty",
    {},
    h(".badge", {}, icon("pen")),
    h("h1", {}, title),
    h("p", {}, text),
    h(".actions", {}, actions),
  );

export const chips = (characters) =>
  h(
    "span.chips",
    {},
    [...characters].map((character) => h("kbd", {}, character)),
  );

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : ".");

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export function toast(message) {
  const element = h(".toast", {}, message);
  put(document.getElementById("toasts"), element);
  setTimeout(() => element.remove(), 6000);
}

export function complain(error) {
  if (error.name !== "AbortError") toast(sentence(error.message));
}

/** A modal dialog. `content` is given the function that closes it. */
export function dialog(title, content) {
  const element = h("dialog", { "aria-label": title, onclose: () => element.remove() });
  put(
    element,
    h("h2", {}, title),
    content(() => element.close()),
  );
  document.body.append(element);
  element.showModal();
  return element;
}

export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
