// The Write screen's side panel: the style, the hand's controls, the pen and the paper.

import { picture } from "../ink/draw.js";
import * as api from "../lib/api.js";
import { field, h, select } from "../lib/dom.js";
import { nameOf, session } from "../lib/session.js";

const NOTE_WIDTH = "170"; // mm, on a sheet as long as the text needs
export const DEFAULTS = {
  neatness: 0,
  slant: 0,
  spacing: 1,
  x_height: 3,
  width: 0.4,
  color: "#16204a",
  paper: NOTE_WIDTH,
  align: "left",
};

const signed = (value) => (value > 0 ? `+${value}` : `${value}`.replace("-", "−"));
const SLIDERS = [
  ["neatness", "Neatness", -1, 1, 0.1, (value) => (value ? signed(value) : "natural")],
  ["slant", "Slant", -20, 20, 1, (value) => `${signed(value)}°`],
  ["spacing", "Spacing", 0.7, 1.6, 0.05, (value) => `${Math.round(value * 100)}%`],
  ["x_height", "Size", 1.5, 8, 0.25, (value) => `${value} mm`],
  ["width", "Pen width", 0.1, 1.2, 0.05, (value) => `${value} mm`],
];
const INKS = {
  "Blue-black": "#16204a",
  Black: "#000000",
  Blue: "#1c3aa9",
  Green: "#17663a",
  Red: "#c0182a",
  Purple: "#5b2a86",
};
const ALIGNS = [
  ["left", "Left"],
  ["center", "Centre"],
  ["right", "Right"],
  ["justify", "Justify"],
];

const titled = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("-", " ");
const paperName = (name) => (name === "no10" ? "No. 10" : name.length === 2 ? name.toUpperCase() : titled(name));

/** The settings as a WriteRequest, less its text and format. */
export function requestFrom({ style, seed, neatness, slant, spacing, x_height, width, color, paper, align }) {
  return {
    style,
    seed,
    controls: { neatness, slant, spacing, x_height },
    pen: { width, color },
    page: { paper, align },
  };
}

/** Each as [what the API calls it, what a person does]. */
export function styles() {
  const own = session.writer?.style ? [[session.writer.style, session.kiosk ? "My hand" : nameOf(session.writer)]] : [];
  return session.kiosk ? own : [...own, ...session.catalog.styles.map((name) => [name, titled(name)])];
}

/** `changed` is given the name of each setting that the person changes in `settings`. */
export function settingsPanel(settings, changed, signal) {
  const set = (name, value) => {
    settings[name] = value;
    changed(name);
  };
  const radio = (name, value, label) =>
    h("input", {
      type: "radio",
      name,
      checked: settings[name] === value,
      "aria-label": label,
      onchange: () => set(name, value),
    });

  function styleTile([style, label]) {
    const tile = h("label.choice", { title: label }, radio("style", style, label), h("span", {}, label));
    const show = ({ pages }) => tile.lastChild.before(picture(pages[0].strokes, "", 9));
    api.post("write", { text: "Hello", style, format: "line" }, signal).then(show, () => {});
    return tile;
  }

  function slider([name, label, min, max, step, format]) {
    const output = h("output", { "aria-hidden": "true" }, format(settings[name]));
    const oninput = ({ target }) => {
      output.value = format(target.valueAsNumber);
      set(name, target.valueAsNumber);
    };
    return h(
      "label.slider",
      {},
      h("span", {}, label),
      h("input", { type: "range", min, max, step, value: settings[name], oninput }),
      output,
    );
  }

  function swatch([label, color]) {
    const element = h("label.swatch", { title: label }, radio("color", color, label));
    element.style.color = color;
    return element;
  }

  const choice = (name, options) =>
    select(options, { onchange: ({ target }) => set(name, target.value) }, settings[name]);
  const papers = session.catalog.papers.map(({ name, width, height }) => [
    name,
    `${paperName(name)} · ${Math.round(width)} × ${Math.round(height)}`,
  ]);
  const group = (legend, ...content) => h("fieldset", {}, h("legend", {}, legend), content);
  return h(
    "aside.card.settings",
    {},
    !session.kiosk && group("Style", h(".styles", {}, styles().map(styleTile))),
    group("Hand", SLIDERS.slice(0, -1).map(slider)),
    group(
      "Pen",
      slider(SLIDERS.at(-1)),
      h(".slider", {}, h("span", {}, "Colour"), h(".swatches", {}, Object.entries(INKS).map(swatch))),
    ),
    h(
      ".pair",
      {},
      field("Paper", choice("paper", [[NOTE_WIDTH, "Note"], ...papers])),
      field("Align", choice("align", ALIGNS)),
    ),
  );
}
