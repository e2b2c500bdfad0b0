// Copying the prompts: the pad, the last line's letters, and coverage so far.

import { boundaryEditor } from "../ink/boundaries.js";
import { LinePad } from "../ink/line-pad.js";
import * as api from "../lib/api.js";
import { button, complain, count, h, icon, notice, put, sentence } from "../lib/dom.js";
import { outbox } from "../lib/outbox.js";
import { session } from "../lib/session.js";
import { tablet } from "../lib/tablet.js";
import { importInk } from "./import-ink.js";
import { startTraining } from "./train.js";

export function enrol(signal) {
  const { lesson } = session;
  const parts = [writing(lesson, signal), lastLine(lesson, signal), coverage(lesson)];
  const update = () => parts.forEach((part) => part.update());
  lesson.addEventListener("change", update, { signal });
  update();
  return parts.map(({ element }) => element);
}

function writing(lesson, signal) {
  const pad = new LinePad(signal);
  const [heading, prompt, message] = [
    h("p.eyebrow"),
    h("h1.prompt", { "aria-live": "polite" }),
    h(".message", { role: "status" }),
  ];
  let finishing = false;

  async function finish() {
    finishing = true;
    await lesson.finish(pad.close());
    finishing = false;
    if (!signal.aborted) update();
  }

  function skip() {
    pad.clear();
    lesson.skip();
  }

  const undo = button("", () => pad.undo(), icon("undo"), "Undo");
  const clear = button("", () => pad.clear(), icon("clear"), "Clear");
  const later = button(".quiet", skip, "Skip");
  const next = button(".primary", finish, "Next line", icon("next"));
  const tools = h(".toolbar", {}, undo, clear, message, later, next);

  function update() {
    if (finishing) return;
    if (lesson.prompt && pad.text !== lesson.prompt) pad.open(lesson.enrolment, lesson.prompt);
    pad.element.hidden = !lesson.prompt;
    put(heading, lesson.prompt ? "Copy this, on one line" : "Well done");
    if (prompt.textContent !== lesson.prompt) put(prompt, lesson.prompt ?? "That was the last line.");
    undo.disabled = clear.disabled = next.disabled = !pad.count || !pad.reachable;
    later.disabled = !pad.reachable;
    for (const each of [undo, clear, later, next]) each.hidden = !lesson.prompt;
    const [kind, text = ""] = trouble(lesson);
    if (message.textContent !== text) put(message, text && notice(kind, text));
  }

  pad.addEventListener("change", update);
  addEventListener(
    "keydown",
    (event) => {
      if (event.target.closest("dialog, select")) return;
      if (event.key === "z" && (event.ctrlKey || event.metaKey)) undo.click();
      else if (event.key === "Enter" && !event.target.closest("button, a")) next.click();
    },
    { signal },
  );
  return { element: h("section.card.writing", {}, heading, prompt, pad.element, tools), update };
}

/** The one thing that the person most needs to know. */
function trouble({ refused, prompt }) {
  if (tablet.status?.spool_full)
    return ["bad", "This kiosk’s storage is full, so new strokes are not kept. Please wait for the network."];
  if (tablet.problem) return ["warn", sentence(tablet.problem)];
  if (refused)
    return [
      "warn",
      `${sentence(refused.problem)} ${refused.text === prompt ? "Please write it once more." : "It will come round again."}`,
    ];
  const problem = outbox.problem || tablet.status?.uplink_problem;
  return problem ? ["warn", `${sentence(problem)} Carry on: your lines are kept here and sent later.`] : [];
}

function lastLine(lesson, signal) {
  const element = h("section.card.last-line");
  let shown;
  // One after another, so that an earlier correction never overtakes a later.
  let saving = Promise.resolve();

  function update() {
    if (shown === lesson.kept) return;
    shown = lesson.kept;
    const title = h("h2", {}, "Your last line");
    if (!shown)
      return put(
        element,
        h("header", {}, title),
        h("p.placeholder", {}, "Each line you finish appears here, with every letter in its own colour."),
      );
    const { sample, ink } = shown;
    const hint = h("p", { role: "status" }, "If a letter is cut in the wrong place, drag its handle.");
    const save = (char) => {
      put(hint, "Saving…");
      saving = saving
        .then(() => api.post(`${sample}:correct`, { char }))
        .then(
          () => put(hint, "Correction saved."),
          (error) => put(hint, `Not saved: ${error.message}. Move the handle to try again.`),
        );
    };
    put(
      element,
      h(
        "header",
        {},
        title,
        hint,
        button(".quiet", () => lesson.discardKept(), icon("bin"), "Discard"),
      ),
      boundaryEditor(ink, save, signal),
    );
  }

  return { element, update };
}

function coverage(lesson) {
  const [words, bar, characters] = [h("p.words"), h("progress", { "aria-label": "Words written" }), h(".characters")];
  const train = button(".primary", startTraining, "Train my style");
  const more = session.kiosk ? null : button("", () => importInk(lesson), icon("upload"), "From a file");
  let shown;

  function update() {
    const { enrolment, waiting } = lesson;
    const lacking = enrolment.enough_words - enrolment.words;
    train.disabled = lacking > 0 || waiting.size > 0;
    const state = waiting.size
      ? `${count(waiting.size, "line")} on the way`
      : lacking > 0
        ? `${lacking} more to train`
        : "ready to train";
    put(words, h("strong", {}, count(enrolment.words, "word")), ` · ${state}`);
    if (shown === enrolment) return;
    shown = enrolment;
    Object.assign(bar, { max: enrolment.total_words, value: enrolment.words });
    const small = ({ character }) => /[a-z]/.test(character);
    const row = (selector, label, some) => h(`ul${selector}`, { "aria-label": label }, some.map(covered));
    put(
      characters,
      row(".small", "Small letters", enrolment.coverage.filter(small)),
      row(
        ".rest",
        "Other characters",
        enrolment.coverage.filter((each) => !small(each)),
      ),
    );
  }

  lesson.refresh().catch(complain);
  return {
    element: h("section.card.coverage", {}, characters, h(".progress", {}, words, bar, h(".actions", {}, more, train))),
    update,
  };
}

function covered({ character, count = 0, goal }) {
  const label = `${character}: ${count} of ${goal}`;
  const cell = h(count >= goal ? "li.met" : count ? "li.some" : "li", { title: label, "aria-label": label }, character);
  cell.style.setProperty("--share", Math.min(count / goal, 1));
  return cell;
}
