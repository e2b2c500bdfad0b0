// A segmented line in colour, with a handle on each boundary between letters (Wang et al. §2.2.1).

import { h, put, svg } from "../lib/dom.js";
import { bounds, colour, colouredLetters, runsOf } from "./draw.js";

/** Pixels: round the ink, and below it for the handles and the letters' names. */
const [MARGIN, FOOT] = [14, 46];
const HANDLE_PIXELS = 18;

/** The same places, pushed apart where their handles would overlap. */
function spread(places) {
  const xs = [...places];
  for (let round = 0; round < 20; round++) {
    for (let i = 1; i < xs.length; i++) {
      const overlap = Math.max(HANDLE_PIXELS - (xs[i] - xs[i - 1]), 0);
      xs[i - 1] -= overlap / 2;
      xs[i] += overlap / 2;
    }
  }
  return xs;
}

/** The line's points in the order of its text: the most that can be, which leaves out late dots and bars. */
function spine(strokes) {
  const runs = runsOf(strokes).filter(({ char }) => char >= 0);
  const longest = (some) => some.reduce((best, run) => (run.length > (best?.length ?? 0) ? run : best), null);
  runs.forEach((run, i) => {
    run.before = longest(runs.slice(0, i).filter(({ char }) => char <= run.char));
    run.length = (run.before?.length ?? 0) + run.to - run.from;
  });
  const points = [];
  for (let run = longest(runs); run; run = run.before) {
    for (let i = run.to - 1; i >= run.from; i--)
      points.push({ stroke: run.stroke, i, x: run.stroke.x[i], y: run.stroke.y[i] });
  }
  return points.reverse();
}

/** Changes `ink`'s `char` in place, and gives every point's to `save` after each correction. */
export function boundaryEditor(ink, save, signal) {
  const text = [...ink.text];
  const points = spine(ink.strokes);
  const charAt = (k) => points[k].stroke.char[points[k].i];
  const box = bounds(ink.strokes);
  const [letters, names, handles] = [svg("g"), svg("g", { "aria-hidden": "true" }), svg("g")];
  const canvas = svg(
    "svg",
    { class: "ink even", role: "group", "aria-label": "The letters of your last line" },
    letters,
    names,
    handles,
  );
  const element = h(".boundaries", {}, canvas);
  let [scale, left, top, foot] = [1, 0, 0, 0];

  // A cut at k lies between points k - 1 and k of the spine.
  const place = (k) => [
    left + (scale * (points[k - 1].x + points[k].x)) / 2,
    top + (scale * (points[k - 1].y + points[k].y)) / 2,
  ];
  const neighbours = (a, b) => a < b && text.slice(a + 1, b).every((character) => character === " ");
  const cuts = points.flatMap((_, k) =>
    k && neighbours(charAt(k - 1), charAt(k)) ? [{ k, before: charAt(k - 1), after: charAt(k) }] : [],
  );

  /** Each of its two letters keeps at least a point. */
  function range({ k, before, after }) {
    let [low, high] = [k, k];
    while (low > 1 && charAt(low - 2) === before) low--;
    while (high + 1 < points.length && charAt(high + 1) === after) high++;
    return [low, high];
  }

  function moveTo(cut, k) {
    for (let at = Math.min(k, cut.k); at < Math.max(k, cut.k); at++) {
      points[at].stroke.char[points[at].i] = at < k ? cut.before : cut.after;
    }
    cut.k = k;
    draw();
  }

  function commit(cut) {
    if (cut.k !== cut.saved) save(ink.strokes.flatMap(({ char }) => char));
    cut.saved = cut.k;
  }

  function drag(cut, start) {
    start.preventDefault();
    cut.handle.focus();
    cut.handle.setPointerCapture(start.pointerId);
    const [[x0, y0], [low, high]] = [place(cut.k), range(cut)];
    const dragging = new AbortController();
    const follow = ({ clientX, clientY }) => {
      const away = (k) =>
        Math.hypot(place(k)[0] - (x0 + clientX - start.clientX), 0.5 * (place(k)[1] - (y0 + clientY - start.clientY)));
      let best = cut.k;
      for (let k = low; k <= high; k++) if (away(k) < away(best)) best = k;
      moveTo(cut, best);
    };
    const release = () => {
      dragging.abort();
      commit(cut);
    };
    cut.handle.addEventListener("pointermove", follow, { signal: dragging.signal });
    cut.handle.addEventListener("lostpointercapture", release, { signal: dragging.signal });
  }

  function nudge(cut, event) {
    const step = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -5, PageUp: 5 }[event.key];
    if (!step) return;
    event.preventDefault();
    const [low, high] = range(cut);
    moveTo(cut, Math.min(Math.max(cut.k + step, low), high));
  }

  for (const cut of cuts) {
    cut.saved = cut.k;
    cut.stem = svg("line", { x2: 0, y2: 0 });
    cut.handle = svg(
      "g",
      {
        class: "handle",
        role: "slider",
        tabindex: 0,
        "aria-label": `Boundary between ${text[cut.before]} and ${text[cut.after]}`,
        onpointerdown: (event) => drag(cut, event),
        onkeydown: (event) => nudge(cut, event),
        onkeyup: () => commit(cut),
      },
      (cut.reach = svg("rect", { x: -HANDLE_PIXELS / 2, width: HANDLE_PIXELS })),
      cut.stem,
      svg("circle", { r: 6 }),
    );
    handles.append(cut.handle);
  }

  function draw() {
    letters.setAttribute("transform", `translate(${left} ${top}) scale(${scale})`);
    put(letters, colouredLetters(ink.strokes));
    const middles = text.map((_, char) => points.filter((_, k) => charAt(k) === char).map(({ x }) => x));
    const name = (xs, char) =>
      svg(
        "text",
        { class: colour(char), x: left + (scale * (Math.min(...xs) + Math.max(...xs))) / 2, y: foot + 24 },
        text[char],
      );
    put(
      names,
      middles.map((xs, char) => xs.length > 0 && name(xs, char)),
    );
    const knobs = spread(cuts.map(({ k }) => place(k)[0]));
    for (const [i, cut] of cuts.entries()) {
      const [[x, y], [low, high]] = [place(cut.k), range(cut)];
      cut.handle.setAttribute("transform", `translate(${knobs[i]} ${foot})`);
      cut.stem.setAttribute("x1", x - knobs[i]);
      cut.stem.setAttribute("y1", y - foot);
      cut.reach.setAttribute("y", y - foot - 10);
      cut.reach.setAttribute("height", foot - y + 34);
      Object.assign(cut.handle, { ariaValueMin: low, ariaValueMax: high, ariaValueNow: cut.k });
    }
  }

  const sizes = new ResizeObserver(() => {
    const [width, height] = [element.clientWidth - 2 * MARGIN, element.clientHeight - FOOT - 4];
    if (width <= 0) return;
    scale = Math.min(width / (box.width || 1), height / (box.height || 1));
    left = MARGIN + (width - scale * box.width) / 2 - scale * box.left;
    top = 4 + (height - scale * box.height) / 2 - scale * box.top;
    foot = top + scale * (box.top + box.height) + 12;
    draw();
  });
  sizes.observe(element);
  signal.addEventListener("abort", () => sizes.disconnect());
  return element;
}
