// The Write screen's side panel: the hand, the page, and what only a file needs.

import { picture } from "../ink/draw.js";
import * as api from "../lib/api.js";
import { controlsFor } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { nameOf, session } from "../lib/session.js";
import { NOTE_WIDTH, OWN_SIZE } from "./write-request.js";

const INKS = {
  "Blue-black": "#16204a",
  Black: "#000000",
  Blue: "#1c3aa9",
  Green: "#17663a",
  Red: "#c0182a",
  Purple: "#5b2a86",
};
const ALIGNS = { left: "Left", center: "Centre", right: "Right", justify: "Justify" };
const VALIGNS = { top: "Top", middle: "Middle", bottom: "Bottom" };
const BACKGROUNDS = { "": "As usual", transparent: "None", "#ffffff": "White", "#fffdf3": "Ivory" };

const signed = (value) => (value > 0 ? `+${value}` : `${value}`.replace("-", "−"));
const percent = (value) => `${Math.round(value * 100)}%`;
const titled = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("-", " ");
const paperName = (name) => (name === "no10" ? "No. 10" : name.length === 2 ? name.toUpperCase() : titled(name));
const group = (legend, ...content) => h("fieldset", {}, h("legend", {}, legend), content);
const fields = (legend, ...content) => group(legend, h(".fields", {}, content));
const pair = (...content) => h(".pair", {}, content);

/** Each as [what the API calls it, what a person does]. */
export function styles() {
  const own = session.writer?.style ? [[session.writer.style, session.kiosk ? "My hand" : nameOf(session.writer)]] : [];
  return session.kiosk ? own : [...own, ...session.catalog.styles.map((name) => [name, titled(name)])];
}

/** `changed` is given the name of each setting that the person changes in `settings`. */
export function settingsPanel(settings, changed, signal) {
  const view = { pane: "Hand" };
  const controls = controlsFor(settings, (name) => [arrange(), changed(name)]);
  const ownSize = controls.entry("size", "Width × height, in mm", { placeholder: "120x80" });
  const panes = {
    Hand: h(".pane", {}, hand(controls, signal)),
    Page: h(".pane", {}, page(controls, ownSize)),
    File: h(".pane", {}, file(controls)),
  };

  function arrange() {
    for (const [name, pane] of Object.entries(panes)) pane.hidden = name !== view.pane;
    ownSize.hidden = settings.paper !== OWN_SIZE;
  }

  const names = Object.keys(panes).map((name) => [name, name]);
  const tabs = controlsFor(view, arrange).segmented("pane", "Settings", names);
  arrange();
  // A kiosk makes no files.
  return h("aside.card.settings", {}, session.kiosk ? panes.Hand : [tabs, Object.values(panes)]);
}

function hand({ radio, slider, check }, signal) {
  function styleTile([style, label]) {
    const tile = h("label.choice", { title: label }, radio("style", style, label), h("span", {}, label));
    const show = ({ pages }) => tile.lastChild.before(picture(pages[0].strokes, "", 9));
    api.post("write", { text: "Hello", style, format: "line" }, signal).then(show, () => {});
    return tile;
  }

  function swatch([label, color]) {
    const element = h("label.swatch", { title: label }, radio("color", color, label));
    element.style.color = color;
    return element;
  }

  return [
    !session.kiosk && group("Style", h(".styles", {}, styles().map(styleTile))),
    group(
      "Writing",
      slider("neatness", "Neatness", [-1, 1, 0.1], (value) => (value ? signed(value) : "natural")),
      slider("slant", "Slant", [-20, 20, 1], (value) => `${signed(value)}°`),
      slider("spacing", "Spacing", [0.7, 1.6, 0.05], percent),
      slider("word_spacing", "Word gaps", [0.5, 2, 0.05], percent),
      slider("x_height", "Size", [1.5, 8, 0.25], (value) => `${value} mm`),
    ),
    group(
      "Pen",
      slider("width", "Pen width", [0, 1.2, 0.05], (value) => (value ? `${value} mm` : "to suit")),
      h(".slider", {}, h("span", {}, "Colour"), h(".swatches", {}, Object.entries(INKS).map(swatch))),
    ),
    !session.kiosk && session.writer?.style && check("borrow", "Borrow characters I have not written"),
  ];
}

function page({ choice, check, entry, number, slider }, ownSize) {
  const papers = session.catalog.papers.map(({ name, width, height }) => [
    name,
    `${paperName(name)} · ${Math.round(width)} × ${Math.round(height)}`,
  ]);
  return [
    fields(
      "Sheet",
      choice("paper", "Paper", [[NOTE_WIDTH, "Note, as long as the text"], ...papers, [OWN_SIZE, "Another size…"]]),
      ownSize,
      check("landscape", "Landscape"),
      entry("margins", "Margins, in mm", { placeholder: "20, or top right bottom left" }),
    ),
    fields(
      "Text",
      pair(choice("align", "Align", Object.entries(ALIGNS)), choice("valign", "Position", Object.entries(VALIGNS))),
      slider("line_spacing", "Line gaps", [0.7, 2.5, 0.05], percent),
      number("line_height", "Ruled lines, in mm apart", "Plain paper"),
      check("wrap", "Wrap long lines"),
      check("fit", "Shrink to fit one page"),
    ),
  ];
}

function file({ choice, entry, number }) {
  const gcode = (name, label, placeholder) => entry(name, label, { rows: 2, placeholder }, "textarea");
  return [
    fields(
      "Pictures",
      choice("background", "Background", Object.entries(BACKGROUNDS)),
      pair(number("dpi", "PNG dots an inch", 200), number("speed", "Animation speed", 1)),
    ),
    fields(
      "G-code",
      gcode("pen_up", "Pen up", "G0 Z3"),
      gcode("pen_down", "Pen down", "G1 Z0 F1000"),
      number("feed", "Feed, in mm a minute", 2000),
    ),
  ];
}
