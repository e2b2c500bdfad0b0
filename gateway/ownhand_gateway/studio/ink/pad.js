// A ruled pad that takes the browser's own pen, touch or mouse.

import { h, put, svg } from "../lib/dom.js";
import { outline, path } from "./draw.js";

const MM_PER_PIXEL = 25.4 / 96;
const ERASER_MM = 1.2;
const ERASER_BUTTON = 32;
const PALM_PIXELS = 70;
/** How long after a pen was near that a touch is taken for the hand that holds it. */
const PEN_NEAR_MS = 5000;
/** A palm lands just before its pen does. */
const PALM_LEAD_MS = 700;

const rounded = (value) => Math.round(value * 1000) / 1000;

/** Fires "change" when its strokes change. */
export class Pad extends EventTarget {
  strokes = [];
  /** Says whether a pointer that comes down may write. */
  accepts = () => true;
  #active = null;
  #penSeen = -Infinity;
  #lastTouch = null;
  #done = svg("g");
  #live = svg("path");

  constructor(hint, signal) {
    super();
    this.canvas = svg("svg", { class: "ink even", preserveAspectRatio: "xMinYMid meet" }, this.#done, this.#live);
    this.element = h(".pad", { role: "img", "aria-label": "Writing pad" }, h("span.hint", {}, hint), this.canvas);
    this.element.addEventListener("pointerdown", (event) => this.#down(event));
    this.element.addEventListener("pointermove", (event) => this.#move(event));
    this.element.addEventListener("pointerup", (event) => this.#up(event, true));
    // The browser cancels a touch that it finds to be a palm; a pen's ink is never thrown away.
    this.element.addEventListener("pointercancel", (event) => this.#up(event, event.pointerType !== "touch"));
    this.element.addEventListener("contextmenu", (event) => event.preventDefault());
    // Safari would otherwise take quick strokes of its pencil for a gesture.
    this.element.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
    const sizes = new ResizeObserver(() => this.#fit());
    sizes.observe(this.element);
    signal.addEventListener("abort", () => sizes.disconnect());
  }

  set(strokes) {
    this.strokes = strokes;
    this.show(strokes);
    this.#fit();
    this.dispatchEvent(new Event("change"));
  }

  undo() {
    this.set(this.strokes.slice(0, -1));
  }

  /** Draw strokes, in the pad's millimetres, without taking them as its own. */
  show(strokes) {
    put(this.#done, strokes.map(path));
    this.showLive(null);
  }

  showLive(stroke) {
    this.#live.setAttribute("d", stroke?.x.length ? outline(stroke) : "");
    this.element.classList.toggle("written", Boolean(stroke) || this.#done.childElementCount > 0);
  }

  /** The function that takes a place in the window to the pad's millimetres. */
  get placer() {
    const { a, d, e, f } = this.canvas.getScreenCTM();
    return (x, y) => [rounded((x - e) / a), rounded((y - f) / d)];
  }

  /** Once there is ink the scale is kept, so that turning the device shrinks it and hides none. */
  #fit() {
    const { clientWidth, clientHeight } = this.element;
    if (!clientWidth || (this.strokes.length && this.canvas.hasAttribute("viewBox"))) return;
    this.canvas.setAttribute("viewBox", `0 0 ${clientWidth * MM_PER_PIXEL} ${clientHeight * MM_PER_PIXEL}`);
  }

  #down(event) {
    const { pointerType, pointerId, timeStamp } = event;
    if (pointerType === "pen") this.#penArrives(timeStamp);
    const palm =
      pointerType === "touch" &&
      (timeStamp - this.#penSeen < PEN_NEAR_MS || Math.max(event.width, event.height) > PALM_PIXELS);
    const erasing = Boolean(event.buttons & ERASER_BUTTON);
    if (palm || this.#active || (event.button !== 0 && !erasing) || !this.accepts()) return;
    event.preventDefault();
    this.element.setPointerCapture(pointerId);
    const stroke = { x: [], y: [], t: [], ...(pointerType === "pen" && { p: [] }) };
    this.#active = { pointerId, pointerType, erasing, stroke };
    this.#extend([event]);
  }

  #penArrives(time) {
    this.#penSeen = time;
    if (this.#active?.pointerType === "touch") {
      this.#active = null;
      this.showLive(null);
    }
    const touch = this.#lastTouch;
    this.#lastTouch = null;
    if (touch && time - touch.time < PALM_LEAD_MS) this.set(this.strokes.filter((stroke) => stroke !== touch.stroke));
  }

  #move(event) {
    if (event.pointerType === "pen") this.#penArrives(event.timeStamp);
    if (event.pointerId !== this.#active?.pointerId) return;
    // A pen reports several times between frames.
    const events = event.getCoalescedEvents?.() ?? [];
    this.#extend(events.length ? events : [event]);
  }

  #extend(events) {
    const { stroke, erasing } = this.#active;
    const place = this.placer;
    for (const { clientX, clientY, timeStamp, pressure } of events) {
      const [x, y] = place(clientX, clientY);
      if (erasing) this.#erase(stroke.x.at(-1) ?? x, stroke.y.at(-1) ?? y, x, y);
      stroke.x.push(x);
      stroke.y.push(y);
      stroke.t.push(rounded(performance.timeOrigin + timeStamp));
      stroke.p?.push(rounded(pressure));
    }
    if (!erasing) this.showLive(stroke);
  }

  #erase(x0, y0, x1, y1) {
    const [dx, dy] = [x1 - x0, y1 - y0];
    const near = (x, y) => {
      const along = Math.min(Math.max(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy || 1), 0), 1);
      return Math.hypot(x - x0 - along * dx, y - y0 - along * dy) <= ERASER_MM;
    };
    const kept = this.strokes.filter((stroke) => !stroke.x.some((x, i) => near(x, stroke.y[i])));
    if (kept.length < this.strokes.length) this.set(kept);
  }

  #up({ pointerId, timeStamp }, keep) {
    if (pointerId !== this.#active?.pointerId) return;
    const { stroke, erasing, pointerType } = this.#active;
    this.#active = null;
    if (pointerType === "touch") this.#lastTouch = { stroke, time: timeStamp };
    this.set(keep && !erasing ? [...this.strokes, stroke] : this.strokes);
  }
}
