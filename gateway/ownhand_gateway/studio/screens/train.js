// A training job's progress, then its result.

import { animate, picture } from "../ink/draw.js";
import * as api from "../lib/api.js";
import { button, chips, complain, count, h, icon, put, sentence } from "../lib/dom.js";
import { stillHere } from "../lib/kiosk.js";
import { tab } from "../lib/saved.js";
import { go, session } from "../lib/session.js";

/** In no prompt, so the person sees that it is not a recording. */
const NEW_SENTENCE = "I never wrote these words,\nand yet this is my hand.";

export async function startTraining() {
  const { writer } = session;
  const job = await api.post(`${writer.name}/jobs`, { request_id: api.requestId() });
  if (session.writer !== writer) return;
  tab.set("job", job.name);
  go("train");
  adoptResult(job.name).catch(() => {});
}

/** The person may leave the screen before their style is ready. */
async function adoptResult(name) {
  for await (const job of api.stream(`${name}:watch`)) if (job.style) await session.refreshWriter();
}

export function train(signal) {
  const card = h("section.card.training");
  follow(tab.get("job"), card, signal).catch((error) => signal.aborted || stopped(card, error.message));
  return card;
}

async function follow(name, card, signal) {
  const [bar, state] = [h("progress", { "aria-label": "Training" }), h("p", { role: "status" }, "Starting…")];
  const cancel = button("", () => api.post(`${name}:cancel`), "Cancel");
  put(card, h(".badge", {}, icon("pen")), h("h1", {}, "Learning your hand"), state, bar, h(".actions", {}, cancel));
  while (!signal.aborted) {
    try {
      for await (const job of api.stream(`${name}:watch`, undefined, signal)) {
        stillHere();
        if (job.state === "STATE_SUCCEEDED") return await succeeded(card, job, signal);
        if (job.state === "STATE_CANCELLED") return go("enrol");
        if (job.state === "STATE_FAILED") return stopped(card, job.failure, () => retry(name, card, signal));
        if (job.state === "STATE_RUNNING") bar.value = job.progress;
        put(
          state,
          job.state === "STATE_QUEUED" ? "Waiting for its turn…" : "Studying how you shape and join each letter…",
        );
      }
    } catch (error) {
      if (error.final || signal.aborted) throw error;
      put(state, `${sentence(error.message)} Trying again…`);
    }
    await api.pause(1000);
  }
}

async function retry(name, card, signal) {
  const job = await api.post(`${name}:retry`, { request_id: api.requestId() }, signal);
  tab.set("job", job.name);
  follow(job.name, card, signal).catch(complain);
}

const back = () => button("", () => go("enrol"), "Add more lines");

function stopped(card, reason, again) {
  const actions = h(".actions", {}, back(), again && button(".primary", again, "Try again"));
  put(
    card,
    h(".badge.bad", {}, icon("warning")),
    h("h1", {}, "Training did not finish"),
    h("p", { role: "alert" }, sentence(reason)),
    actions,
  );
}

async function succeeded(card, { style, report }, signal) {
  await session.refreshWriter();
  const writes = session.kiosk || session.can("write");
  const strokes =
    writes && (await api.post("write", { text: NEW_SENTENCE, style, format: "ink" }, signal)).pages[0].strokes;
  const sample = strokes && picture(strokes, NEW_SENTENCE);
  const fact = (title, ...content) => h("", {}, h("dt", {}, title), h("dd", {}, content));
  const missing = [...report.missing].filter((character) => /[a-z0-9]/i.test(character));
  const thin = [...report.thin].filter((character) => /[a-z]/.test(character));
  const left = report.rejected.length;
  card.classList.add("done");
  put(
    card,
    h("p.eyebrow", {}, "Training finished"),
    h("h1", {}, "This is your hand"),
    sample && h(".specimen", {}, sample),
    h(
      "dl",
      {},
      fact(
        "Learned from",
        h("strong", {}, count(report.words_used, "word")),
        left > 0 && h("small", {}, `${left} left out as unclear`),
      ),
      fact("Could use more", thin.length ? chips(thin) : "No small letter"),
      fact("Borrowed until you write them", missing.length ? chips(missing) : "No letter or digit"),
    ),
    h(".actions", {}, back(), writes && button(".primary", () => go("write"), "Write something", icon("next"))),
  );
  if (sample) signal.addEventListener("abort", animate([...sample.children], strokes));
}
