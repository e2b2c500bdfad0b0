// Kiosk mode: full screen, and a clean slate for each person.

import * as api from "./api.js";
import { button, dialog, h } from "./dom.js";
import { outbox } from "./outbox.js";
import { tab } from "./saved.js";
import { go, session } from "./session.js";
import { tablet } from "./tablet.js";

const WARNING_SECONDS = 20;
/** The key loses its enrolment after half an hour without a line, and a person may spend that long on Write. */
const RENEW_MS = 300_000;

// Remembered, so that a reload or a restored tab does not give the last person's screen more time.
let lastActive = tab.get("active") ?? Date.now();
let warning = null;

export function stillHere() {
  lastActive = Date.now();
}

/** End the person's visit. A line that they left unfinished is still sent. */
export function reset() {
  const enrolment = session.lesson?.enrolment;
  const draft = tab.get("draft");
  if (enrolment && draft?.strokes.length) outbox.add(enrolment, draft);
  tablet.act("leave");
  go("enrol");
  session.forget();
  if (enrolment) end(enrolment.name);
}

async function end(name) {
  // The next enrolment ends this one too, so there is no need to go on trying after that begins.
  while (!session.lesson) {
    const error = await api.post(`${name}:end`).then(
      () => null,
      (failure) => failure,
    );
    if (!error || error.final) return;
    await api.pause(2000);
  }
}

function tick() {
  tab.set("active", lastActive);
  const { idleSeconds } = session.kiosk;
  const left = Math.ceil(idleSeconds - (Date.now() - lastActive) / 1000);
  if (left <= 0) {
    stillHere();
    reset();
  } else if (session.lesson && left <= Math.min(WARNING_SECONDS, idleSeconds / 2)) {
    if (!warning?.open) {
      warning = dialog("Still there?", (close) => [
        h("p", { role: "timer" }),
        h(".actions", {}, button(".primary", close, "Keep going")),
      ]);
    }
    warning.querySelector("p").textContent =
      `This screen clears for the next person in ${left} s. Your finished lines are kept.`;
  }
}

export function startKiosk() {
  document.documentElement.classList.add("kiosk");
  for (const kind of ["pointerdown", "pointerup", "keydown", "input"]) addEventListener(kind, stillHere, true);
  tablet.addEventListener("move", stillHere);
  addEventListener("contextmenu", (event) => event.preventDefault());
  // A browser grants full screen only in answer to a press; one started with --kiosk already has it.
  addEventListener(
    "click",
    () => document.fullscreenElement ?? document.documentElement.requestFullscreen?.().catch(() => {}),
  );
  tick();
  setInterval(tick, 500);
  setInterval(() => session.lesson?.refresh().catch(() => {}), RENEW_MS);
}
