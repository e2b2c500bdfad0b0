// One person's way through the prompts: which line is next, and what became of the last.

import * as api from "./api.js";
import { outbox } from "./outbox.js";
import { tab } from "./saved.js";
import { tablet } from "./tablet.js";

// An answer normally takes a tenth of this. Without one the person goes on, and the line follows later.
const PATIENCE_MS = 1500;

/** Fires "change". */
export class Lesson extends EventTarget {
  /** The last line that was kept, with its sample and its segmented ink. */
  kept = null;
  /** The last line that was not, until another is finished. */
  refused = null;
  #skipped = [];
  /** Finished here, and not yet accounted for by the server or the spool. */
  #finished = new Set();
  #answered = () => {};
  #stop = new AbortController();

  constructor(enrolment) {
    super();
    this.enrolment = enrolment;
    this.#choose(tab.get("prompt"));
    const { signal } = this.#stop;
    const mine = ({ detail }) => detail.enrolment === enrolment.name && this.#receive(detail.line);
    outbox.addEventListener("line", mine, { signal });
    tablet.addEventListener("line", ({ detail }) => this.#receive(detail), { signal });
    tablet.addEventListener("status", () => this.#catchUp(), { signal });
    outbox.addEventListener("status", () => this.#changed(), { signal });
  }

  close() {
    this.#stop.abort();
  }

  /** The prompts whose lines are still on their way to the server. */
  get waiting() {
    return new Set([
      ...this.#finished,
      ...outbox.waitingLines(this.enrolment.name),
      ...(tablet.status?.waiting_lines ?? []),
    ]);
  }

  /** With the strokes of the browser's pen, or with none if the capture service holds them. */
  async finish(strokes) {
    const text = this.prompt;
    this.refused = null;
    if (strokes) {
      outbox.add(this.enrolment, { text, strokes });
    } else {
      this.#finished.add(text);
      tablet.act("finish");
    }
    const offline = outbox.problem || tablet.status?.uplink_problem;
    await Promise.race([new Promise((resolve) => (this.#answered = resolve)), api.pause(offline ? 0 : PATIENCE_MS)]);
    this.#choose(this.refused?.text === text ? text : null);
  }

  skip() {
    this.#skipped = [...this.#skipped.filter((text) => text !== this.prompt), this.prompt];
    this.refused = null;
    this.#choose();
  }

  /** Take the last line back, so that it is offered again. */
  async discardKept() {
    const { sample } = this.kept;
    await api.remove(sample);
    if (this.kept?.sample === sample) this.kept = null;
    await this.refresh();
  }

  async refresh() {
    this.update(await api.get(this.enrolment.name));
  }

  update(enrolment) {
    // The capture service's JSON leaves out what is empty or zero.
    this.enrolment = { prompts: [], words: 0, ...enrolment };
    if (this.prompt) this.#changed();
    else this.#choose();
  }

  #receive(line) {
    this.#finished.delete(line.text);
    if (line.problem) this.refused = line;
    else if (line.sample) this.kept = line;
    this.update(line.enrolment ?? this.enrolment);
    this.#answered();
    // A kiosk that was too long away is told that the line arrived, and nothing more.
    if (!line.enrolment) this.refresh().catch(() => {});
  }

  /** An answer that came while the page was not connected is never heard, so ask once the spool is empty. */
  #catchUp() {
    const { status } = tablet;
    if (status && !status.waiting && this.#finished.size) {
      const unheard = [...this.#finished];
      api.pause(PATIENCE_MS).then(async () => {
        if (tablet.status?.waiting !== undefined || !unheard.some((text) => this.#finished.has(text))) return;
        const enrolment = await api.get(this.enrolment.name).catch(() => null);
        if (!enrolment) return;
        for (const text of unheard) this.#finished.delete(text);
        this.update(enrolment);
      });
    }
    this.#changed();
  }

  /** The prompt stays put while it is being copied, however the server reorders the rest. */
  #choose(wanted) {
    if (this.#stop.signal.aborted) return;
    const { waiting } = this;
    const open = this.enrolment.prompts.filter((text) => !waiting.has(text));
    const order = [
      ...open.filter((text) => !this.#skipped.includes(text)),
      ...this.#skipped.filter((text) => open.includes(text)),
    ];
    this.prompt = this.enrolment.prompts.includes(wanted) ? wanted : order[0];
    tab.set("prompt", this.prompt);
    this.#changed();
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}
