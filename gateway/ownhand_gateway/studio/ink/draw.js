// Ink as SVG, in the ink's own millimetres.

import { svg } from "../lib/dom.js";

/** Points `from` up to `to`, as a curve through the middles of their segments. */
export function outline({ x, y }, from = 0, to = x.length) {
  const at = (i) => `${x[i].toFixed(3)} ${y[i].toFixed(3)}`;
  const middle = (i) => `${((x[i] + x[i + 1]) / 2).toFixed(3)} ${((y[i] + y[i + 1]) / 2).toFixed(3)}`;
  let d = `M${at(from)}`;
  for (let i = from + 1; i < to - 1; i++) d += `Q${at(i)} ${middle(i)}`;
  return `${d}L${at(to - 1)}`;
}

export const path = (stroke) => svg("path", { d: outline(stroke) });

/** The stretches of each stroke that belong to one character. */
export function runsOf(strokes) {
  const runs = [];
  for (const stroke of strokes) {
    stroke.char.forEach((char, i) => {
      if (i && char === stroke.char[i - 1]) runs.at(-1).to++;
      else runs.push({ stroke, char, from: i, to: i + 1 });
    });
  }
  return runs;
}

const COLOURS = 5;
export const colour = (char) => (char < 0 ? "c-none" : `c${char % COLOURS}`);

/** Segmented strokes, with each letter in another colour than its neighbours. */
export const colouredLetters = (strokes) =>
  runsOf(strokes).map(({ stroke, char, from, to }) =>
    svg("path", { class: colour(char), d: outline(stroke, Math.max(from - 1, 0), to) }),
  );

export function bounds(strokes) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y } of strokes) {
    for (let i = 0; i < x.length; i++) {
      [left, right] = [Math.min(left, x[i]), Math.max(right, x[i])];
      [top, bottom] = [Math.min(top, y[i]), Math.max(bottom, y[i])];
    }
  }
  return { left, top, width: right - left, height: bottom - top };
}

/** The strokes, centred in their element with a margin, and never shown larger than a box `least` across would be. */
export function picture(strokes, label, least = 0) {
  const { left, top, width, height } = bounds(strokes);
  const margin = 0.1 * Math.max(height, least, 1e-3);
  const [across, down] = [Math.max(width, least) + 2 * margin, Math.max(height, least) + 2 * margin];
  const viewBox = [left + (width - across) / 2, top + (height - down) / 2, across, down].join(" ");
  const described = label ? { role: "img", "aria-label": label } : { "aria-hidden": "true" };
  return svg("svg", { class: "ink even", viewBox, ...described }, strokes.map(path));
}

const SPEED = 2.5; // times the hand's own
const LONGEST_MS = 7000;

/** Draw the strokes again into their paths, as the hand moved. Gives the function that skips to the end. */
export function animate(paths, strokes) {
  if (!strokes.length || matchMedia("(prefers-reduced-motion: reduce)").matches) return () => {};
  // Each page's time starts again, and some ink has none.
  let clock = 0;
  let last = strokes[0].t?.[0] ?? 0;
  const times = strokes.map(({ x, t }) =>
    x.map((_, i) => {
      const now = t?.[i] ?? last + 8;
      clock += Math.min(Math.max(now - last, 0), 400);
      last = now;
      return clock;
    }),
  );
  const speed = Math.max(SPEED, clock / LONGEST_MS);
  const began = performance.now();
  let [next, frame] = [0, 0];
  for (const element of paths) element.removeAttribute("d");

  function drawUntil(time) {
    for (; next < strokes.length; next++) {
      const reached = times[next].findIndex((t) => t > time);
      if (reached) paths[next].setAttribute("d", outline(strokes[next], 0, reached < 0 ? undefined : reached));
      if (reached >= 0) return false;
    }
    return true;
  }

  (function step() {
    if (!drawUntil((performance.now() - began) * speed)) frame = requestAnimationFrame(step);
  })();
  return () => {
    cancelAnimationFrame(frame);
    drawUntil(Infinity);
  };
}
