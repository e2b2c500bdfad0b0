// Type, watch it written, take another, download; or do the same for every row of a table.

import { animate, path } from "../ink/draw.js";
import * as api from "../lib/api.js";
import { button, chips, count, empty, h, icon, notice, put, saveFile, select, sentence, svg } from "../lib/dom.js";
import { tab } from "../lib/saved.js";
import { go, session } from "../lib/session.js";
import { DEFAULTS, penWidth, requestFrom } from "./write-request.js";
import { settingsPanel, styles } from "./write-settings.js";

const OPENING = "Dear Sam,\nThank you for the lovely evening. Come and see us again soon!";
const TYPING_MS = 450;
const MOST_PAGES = 3; // shown; a download has them all
/** The settings that change how the ink is drawn, and not the ink. */
const OF_THE_PEN = ["color", "width", "background", "dpi", "speed", "pen_up", "pen_down", "feed"];
const FORMATS = {
  svg: "SVG, for plotters",
  "svg-ink": "SVG, as ink",
  "svg-animated": "SVG, animated",
  png: "PNG",
  pdf: "PDF",
  gcode: "G-code",
  xopp: "Xournal++",
  inkml: "InkML",
  json: "Ink JSON",
  jsonl: "Ink JSON lines",
};

const borrowing = (characters) => characters && h("p", {}, "Borrowed, as you have not written them: ", chips(characters));

export function write(signal) {
  const offered = styles().map(([style]) => style);
  if (!offered.length) {
    return empty(
      "Your style is not trained yet",
      "Copy a few lines first, and it will write anything you type.",
      button(".primary", () => go("enrol"), "Go to Enrol"),
    );
  }
  const settings = { ...DEFAULTS, text: OPENING, seed: 1, format: "pdf", ...tab.get("note") };
  // A style that has just been trained is the one to show.
  if (!offered.includes(settings.style) || settings.first !== offered[0]) settings.style = settings.first = offered[0];

  const [sheets, message] = [h(".sheets", { tabindex: 0, "aria-label": "Preview" }), h(".message", { role: "status" })];
  let [table, shown, skip, timer, fetching] = [null, [], () => {}, 0, new AbortController()];
  let writtenSize = settings.x_height;

  /** The first note of a merge is written as a batch's first text is, so the preview is what will be printed. */
  async function firstNote(request, abort) {
    const { notes, first } = await api.post("merge:preview", { template: settings.text, table: table.data }, abort);
    for await (const { written, problem } of api.stream("write:batch", { ...request, texts: [first] }, abort)) {
      if (problem) throw new Error(problem);
      return { ...written, notes };
    }
  }

  async function preview(animated) {
    fetching.abort();
    const { signal: abort } = (fetching = new AbortController());
    const request = { ...requestFrom(settings), pen: {}, format: "ink" };
    download.disabled = !settings.text.trim();
    if (download.disabled)
      return [put(message), put(sheets, h("p.placeholder", {}, "Type something, and it is written here."))];
    try {
      show(await (table ? firstNote(request, abort) : api.post("write", { ...request, text: settings.text }, abort)));
      if (animated) replay();
    } catch (error) {
      if (abort.aborted) return;
      sheets.classList.add("stale");
      put(message, notice("warn", sentence(error.message)));
    }
  }

  function show({ pages, width, height, x_height, borrowed, notes }) {
    skip();
    writtenSize = x_height;
    shown = pages.slice(0, MOST_PAGES);
    const sheet = ({ strokes, text }) =>
      svg(
        "svg",
        { class: "ink sheet", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": text },
        strokes.map(path),
      );
    sheets.classList.remove("stale");
    sheets.style.setProperty("--shape", width / height);
    put(sheets, shown.map(sheet));
    showPen();
    put(
      message,
      notes && h("p", {}, `The first of ${count(notes, "note")}.`),
      pages.length > MOST_PAGES && h("p", {}, `The first ${MOST_PAGES} of ${pages.length} pages.`),
      x_height < settings.x_height - 0.05 && h("p", {}, `Shrunk to ${x_height.toFixed(1)} mm to fit.`),
      borrowing(borrowed),
    );
  }

  function showPen() {
    Object.assign(sheets.style, { color: settings.color, strokeWidth: penWidth(settings, writtenSize) });
    sheets.style.setProperty("--sheet", settings.background || "#fff");
  }

  function replay() {
    skip();
    skip = animate(
      [...sheets.querySelectorAll("path")],
      shown.flatMap(({ strokes }) => strokes),
    );
  }

  function changed(name) {
    tab.set("note", settings);
    if (OF_THE_PEN.includes(name)) return showPen();
    clearTimeout(timer);
    timer = setTimeout(() => preview(["text", "style", "seed"].includes(name)), name === "text" ? TYPING_MS : 40);
  }

  async function save() {
    const request = { ...requestFrom(settings), format: settings.format };
    const { extension } = session.catalog.formats.find(({ name }) => name === settings.format);
    if (!table) return saveFile(await api.file("write", { ...request, text: settings.text }), `ownhand${extension}`);
    const [parts, bar] = [[], h("progress", { "aria-label": "Notes written" })];
    let last;
    put(message, bar);
    try {
      for await (last of api.stream("merge", { ...request, template: settings.text, table: table.data }, signal)) {
        parts.push(Uint8Array.from(atob(last.data), (character) => character.charCodeAt(0)));
        Object.assign(bar, { max: last.notes, value: last.done });
      }
    } catch (error) {
      return put(message, notice("warn", sentence(error.message)));
    }
    saveFile(new Blob(parts), last.file_name);
    put(message, notice("good", `${count(last.notes, "note")} written.`), borrowing(last.borrowed));
  }

  const set = (name, value) => {
    settings[name] = value;
    changed(name);
  };
  const text = h(
    "textarea",
    {
      "aria-label": "Text to write",
      rows: 3,
      maxlength: 50_000,
      spellcheck: "false",
      autocomplete: "off",
      oninput: () => set("text", text.value),
    },
    settings.text,
  );
  const formats = session.catalog.formats.map(({ name }) => [name, FORMATS[name] ?? name]);
  const format = select(
    formats,
    { "aria-label": "Format", onchange: () => tab.set("note", Object.assign(settings, { format: format.value })) },
    settings.format,
  );
  const download = button(".primary", save, icon("download"), "Download");
  const merging = mergeRow((chosen) => {
    table = chosen;
    changed("text");
  });

  signal.addEventListener("abort", () => {
    clearTimeout(timer);
    fetching.abort();
    skip();
  });
  preview(true);
  return [
    h(
      ".desk",
      {},
      h("section.card.typing", {}, text, !session.kiosk && merging),
      h(
        "section.card.result",
        {},
        sheets,
        message,
        h(
          ".toolbar",
          {},
          button("", () => set("seed", settings.seed + 1), icon("again"), "Take another"),
          button(".quiet", replay, icon("play"), "Replay"),
          // A download would stay on a kiosk for the next person to find.
          !session.kiosk && h(".saving", {}, format, download),
        ),
      ),
    ),
    settingsPanel(settings, changed, signal),
  ];
}

/** Calls `chosen` with a CSV file's content, or with null when it is put away. */
function mergeRow(chosen) {
  const row = h(".merge");
  const picker = h("input", { type: "file", accept: ".csv,.tsv,.txt,text/csv", hidden: true });
  picker.addEventListener("change", async () => {
    const [file] = picker.files;
    if (file) show({ name: file.name, data: await api.base64(file) });
    picker.value = "";
  });

  function show(table) {
    draw(table);
    chosen(table);
    row.querySelector("button").focus();
  }

  function draw(table) {
    const about = table
      ? [h("strong", {}, table.name), ": put a column’s heading in braces, as ", h("code", {}, "{name}")]
      : "One note for each row of a spreadsheet, each written afresh.";
    const action = table
      ? button(".quiet", () => show(null), icon("clear"), "Remove")
      : button(".quiet", () => picker.click(), icon("upload"), "Mail merge from CSV");
    put(row, h("p", {}, about), action, picker);
  }

  draw(null);
  return row;
}
