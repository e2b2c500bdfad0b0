// The pad for one prompt. Its ink comes from the kiosk's tablet where there is one, and else from the browser.

import { tab } from "../lib/saved.js";
import { tablet } from "../lib/tablet.js";
import { Pad } from "./pad.js";

/** Fires "change". A line is all from one source: the first stroke decides which. */
export class LinePad extends EventTarget {
  #pad;
  #sheet = null;
  /** The capture service's strokes by number, in the tablet's millimetres. */
  #captured = new Map();
  #moving = null;

  constructor(signal) {
    super();
    this.#pad = new Pad("Write here", signal);
    this.element = this.#pad.element;
    this.#pad.accepts = () => this.#sheet && (this.#own || (!tablet.surface && !this.#captured.size));
    this.#pad.addEventListener("change", () => this.#ownChanged());
    tablet.addEventListener("move", ({ detail }) => this.#penMoved(detail), { signal });
    tablet.addEventListener("change", ({ detail }) => this.#sheetChanged(detail), { signal });
    tablet.addEventListener("status", () => (!tablet.status || tablet.status.spool_full) && this.#redraw(), { signal });
    // The tablet maps to the whole screen, so the service must know where the pad is whenever that changes.
    let region = "";
    const watch = setInterval(() => {
      const now = JSON.stringify(this.#region());
      if (now !== region) this.#announce();
      region = now;
    }, 200);
    signal.addEventListener("abort", () => {
      clearInterval(watch);
      tablet.act("pause");
    });
  }

  get #own() {
    return this.#pad.strokes.length > 0;
  }

  get count() {
    return this.#pad.strokes.length || this.#captured.size;
  }

  /** False while the line is with a capture service that cannot be reached. */
  get reachable() {
    return this.#own || !this.#captured.size || tablet.status !== null;
  }

  get text() {
    return this.#sheet?.text;
  }

  open({ name, ticket }, text) {
    const draft = tab.get("draft");
    this.#sheet = { enrolment: name, ticket, text };
    this.#captured.clear();
    this.#pad.set(draft?.text === text ? draft.strokes : []);
  }

  undo() {
    if (this.#own) this.#pad.undo();
    else tablet.act("undo");
  }

  clear() {
    if (this.#own) this.#pad.set([]);
    else tablet.act("clear");
  }

  /** Stop taking ink, and give the browser's strokes, or null if the service has them. */
  close() {
    this.#sheet = null;
    tab.set("draft", null);
    return this.#own ? this.#pad.strokes : null;
  }

  #ownChanged() {
    if (this.#sheet) tab.set("draft", { text: this.#sheet.text, strokes: this.#pad.strokes });
    this.#announce();
    this.dispatchEvent(new Event("change"));
  }

  #region() {
    const { left, top, right, bottom } = this.element.getBoundingClientRect();
    const covered = document.querySelector("dialog[open]");
    if (covered || !right) return null;
    return { left: left / innerWidth, top: top / innerHeight, right: right / innerWidth, bottom: bottom / innerHeight };
  }

  #announce() {
    if (!tablet.paired || !this.#sheet) return;
    const pad = this.#region();
    if (pad && !this.#own) tablet.open({ ...this.#sheet, pad });
    else tablet.act("pause");
  }

  #penMoved({ points = {}, begins, ends, erasing }) {
    if (erasing || this.#own) return;
    // A stroke that is turned away must not look as if it were kept.
    if (ends && tablet.status?.spool_full) return this.#redraw();
    if (begins || !this.#moving) this.#moving = { x: [], y: [] };
    this.#moving.x.push(...(points.x ?? []));
    this.#moving.y.push(...(points.y ?? []));
    if (this.#surface) this.#pad.showLive(this.#placed(this.#moving));
  }

  #sheetChanged({ reset, added = {}, removed = [] }) {
    if (reset) this.#captured.clear();
    for (const [number, stroke] of Object.entries(added)) this.#captured.set(Number(number), stroke);
    for (const number of removed) this.#captured.delete(number);
    this.#redraw();
    this.dispatchEvent(new Event("change"));
  }

  #redraw() {
    if (this.#own) return;
    if (this.#surface) this.#pad.show([...this.#captured.values()].map((stroke) => this.#placed(stroke)));
    else this.#pad.showLive(null);
  }

  #lastSurface = null;

  /** Remembered, so that ink stays on the screen while the tablet is unplugged. */
  get #surface() {
    return (this.#lastSurface = tablet.surface ?? this.#lastSurface);
  }

  /** Under the pen: where the desktop puts the pointer for that place on the tablet. */
  #placed({ x, y }) {
    const [{ width, height }, place] = [this.#surface, this.#pad.placer];
    const points = x.map((_, i) => place((x[i] / width) * innerWidth, (y[i] / height) * innerHeight));
    return { x: points.map((point) => point[0]), y: points.map((point) => point[1]) };
  }
}
