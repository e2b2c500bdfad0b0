// Write anything, and see it read, with the perceptual codes that it is built from.

import { bounds, colouredLetters, outline, picture } from "../ink/draw.js";
import { Pad } from "../ink/pad.js";
import * as api from "../lib/api.js";
import { controlsFor } from "../lib/controls.js";
import { button, h, icon, notice, put, sentence, svg } from "../lib/dom.js";

const PAUSE_MS = 500; // after the pen lifts, before the ink is read
const MODES = [
  ["text", "Words"],
  ["letters", "Letters"],
  ["digits", "Digits"],
  ["character", "One character"],
];
/** The ten global codes, each with its usual shape. Their order gives their colours. */
const CODES = {
  shaft: "M12 4v16",
  valley: "M4 12h16",
  "right oblique": "M6 19 18 5",
  "left oblique": "M6 5l12 14",
  "right half occlusion": "M17 5C4 4 4 20 17 19",
  "left half occlusion": "M7 5c13-1 13 15 0 14",
  "up half occlusion": "M5 7c-1 13 15 13 14 0",
  "down half occlusion": "M5 17C4 4 20 4 19 17",
  occlusion: "M12 5a7 7 0 1 0 0 14 7 7 0 0 0 0-14z",
  ain: "M16 5C7 3 7 12 14 11 5 11 6 22 17 19",
};
const colourOf = (code) => `k${Object.keys(CODES).indexOf(code)}`;
const percent = (share) => (share < 0.01 ? "<1%" : `${Math.round(share * 100)}%`);

export function read(signal) {
  const pad = new Pad("Write a word, a number or a character", signal);
  const [reading, built] = [h("section.card.reading", { "aria-live": "polite" }), h("section.card.built")];
  const settings = { mode: "text" };
  let [timer, asking] = [0, new AbortController()];

  function fill(card, title, ...content) {
    put(card, h("header", {}, h("h2", {}, title)), content);
  }

  function ask(card, title, path, request, show) {
    const { signal: abort } = asking;
    api.post(path, request, abort).then(
      (answer) => fill(card, title, show(answer)),
      (error) => abort.aborted || fill(card, title, notice("warn", sentence(error.message))),
    );
  }

  function update() {
    asking.abort();
    asking = new AbortController();
    const { mode } = settings;
    words.disabled = mode !== "text";
    undo.disabled = clear.disabled = !pad.strokes.length;
    if (!pad.strokes.length) {
      fill(reading, "Reading", h("p.placeholder", {}, "What Ownhand reads appears here."));
      fill(
        built,
        "Perceptual codes",
        h("p.placeholder", {}, "The shapes that your writing is built from appear here."),
        legend([]),
      );
      return;
    }
    const ink = { strokes: pad.strokes };
    const lexicon = mode === "text" ? words.value.split(/[\s,;]+/).filter(Boolean) : [];
    timer = setTimeout(() => {
      ask(reading, "Reading", "recognize", { ink, mode, lexicon, best: 4 }, (found) => readings(found, ink));
      ask(built, "Perceptual codes", "analyze", { ink }, analysis);
    }, PAUSE_MS);
  }

  const wait = () => clearTimeout(timer);
  function changed() {
    wait();
    update();
  }

  const undo = button("", () => pad.undo(), icon("undo"), "Undo");
  const clear = button("", () => pad.set([]), icon("clear"), "Clear");
  const modes = controlsFor(settings, changed).segmented("mode", "Read as", MODES);
  const words = h("input.lexicon", {
    "aria-label": "Only these words",
    placeholder: "Only these words…",
    spellcheck: "false",
    oninput: changed,
  });
  pad.element.addEventListener("pointerdown", (event) => event.defaultPrevented && wait());
  pad.addEventListener("change", changed);
  signal.addEventListener("abort", () => [wait(), asking.abort()]);
  update();
  return [
    h("section.card.writing", {}, pad.element, h(".toolbar", {}, undo, clear, words, modes)),
    h(".findings", {}, reading, built),
  ];
}

/** The ink, cut into the letters of a reading. */
function lettersOf({ strokes }, { char }) {
  let at = 0;
  const cut = strokes.map((stroke) => ({ ...stroke, char: char.slice(at, (at += stroke.x.length)) }));
  return h(".read-letters", {}, put(picture(strokes, "The letters that were read"), colouredLetters(cut)));
}

function readings({ text, problem, readings: all }, ink) {
  const row = ({ text: other, probability }) =>
    h(
      "li",
      {},
      h("span", {}, other),
      h("progress", { value: probability, "aria-hidden": "true" }),
      h("small", {}, percent(probability)),
    );
  return [
    all[0]?.char.length > 0 && lettersOf(ink, all[0]),
    text && h("p.read-text", {}, text),
    problem && notice("warn", sentence(problem)),
    h("ul", { "aria-label": "Readings, best first" }, all.map(row)),
  ];
}

function analysis({ codes, velocity, velocity_snr }) {
  const drawn = codes.filter(({ x }) => x.length);
  if (!drawn.length) return [h("p.placeholder", {}, "This is too little ink to have a shape."), legend([])];
  const ink = picture(drawn, `The ink as its ${drawn.length} perceptual codes`, 0.5 * bounds(drawn).height);
  drawn.forEach(({ code, direction }, i) => {
    ink.children[i].setAttribute("class", colourOf(code));
    ink.children[i].append(svg("title", {}, `${code}, ${direction}`));
  });
  const key = h(
    "p.key",
    {},
    h("span.measured", {}, "Pen speed"),
    h("span.fitted", {}, `Beta fit, ${velocity_snr.toFixed(0)} dB`),
  );
  return [h(".codes", {}, ink), legend(codes), speeds(velocity), key];
}

function legend(codes) {
  const entry = ([name, d]) => {
    const used = codes.filter(({ code }) => code === name).length;
    const shape = svg(
      "svg",
      { class: `icon ${colourOf(name)}`, viewBox: "0 0 24 24", "aria-hidden": "true" },
      svg("path", { d }),
    );
    return h(used || !codes.length ? "li" : "li.unused", {}, shape, name, used > 0 && h("b", {}, used));
  };
  return h("ul.legend", { "aria-label": "The ten codes" }, Object.entries(CODES).map(entry));
}

/** Stroke after stroke, with the time in the air left out. */
function speeds(velocity) {
  let start = 0;
  const parts = velocity
    .filter(({ t }) => t.length > 1)
    .map(({ t, speed, fitted }) => {
      const x = t.map((time) => start + time - t[0]);
      start = x.at(-1);
      return [speed, fitted].map((values) => ({ x, y: values.map((value) => -value) }));
    });
  if (!parts.length) return null;
  const { top } = bounds(parts.flat());
  const paths = parts.map(([speed, fitted]) => [
    svg("path", { class: "measured", d: `${outline(speed)}V0H${speed.x[0]}z` }),
    svg("path", { class: "fitted", d: outline(fitted) }),
  ]);
  return svg(
    "svg",
    {
      class: "ink even speed",
      viewBox: `0 ${1.05 * top} ${start} ${-1.05 * top}`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": "Pen speed over time",
    },
    paths,
  );
}
