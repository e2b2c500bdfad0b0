// Lines written with the browser's own pen, kept until the gateway has them.

import * as api from "./api.js";
import { device, tab } from "./saved.js";

const RETRY_MS = 1500;

/** Fires "line" with {enrolment, line}, and "status". */
class Outbox extends EventTarget {
  problem = "";
  #shelf = tab;
  #lines = [];
  #sending = false;

  /** Send what an earlier page left. Nobody is asked before a kiosk restarts, so its lines outlast the tab. */
  start(onKiosk) {
    this.#shelf = onKiosk ? device : tab;
    this.#lines = this.#shelf.get("outbox") ?? [];
    this.#send();
  }

  add({ name, ticket }, { text, strokes }) {
    const timed = strokes.map((stroke) => ({ ...stroke, t: stroke.t.map((t) => Math.round(t - strokes[0].t[0])) }));
    this.#lines.push({ name, ticket, ink: { text, strokes: timed }, request_id: api.requestId() });
    this.#shelf.set("outbox", this.#lines);
    this.#send();
  }

  get size() {
    return this.#lines.length;
  }

  waitingLines(enrolment) {
    return this.#lines.filter(({ name }) => name === enrolment).map(({ ink }) => ink.text);
  }

  async #send() {
    if (this.#sending) return;
    this.#sending = true;
    while (this.#lines.length) {
      const { name, ...request } = this.#lines[0];
      let line;
      try {
        line = await api.post(`${name}:finishLine`, request, AbortSignal.timeout(30_000));
      } catch (error) {
        if (error.final) line = { text: request.ink.text, problem: error.message };
        else this.problem = error.message;
      }
      if (line) {
        this.problem = "";
        this.#lines.shift();
        this.#shelf.set("outbox", this.#lines);
        this.dispatchEvent(new CustomEvent("line", { detail: { enrolment: name, line } }));
      }
      this.dispatchEvent(new Event("status"));
      if (!line) await api.pause(RETRY_MS);
    }
    this.#sending = false;
  }
}

export const outbox = new Outbox();

addEventListener("beforeunload", (event) => outbox.size && event.preventDefault());
