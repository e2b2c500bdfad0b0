// Lines written with the browser's own pen, kept until the gateway has them.

import * as api from "./api.js";
import { tab } from "./saved.js";

const RETRY_MS = 1500;

/** Fires "line" with {enrolment, line}, and "status". */
class Outbox extends EventTarget {
  problem = "";
  #lines = tab.get("outbox") ?? [];
  #sending = false;

  add({ name, ticket }, ink) {
    this.#lines.push({ name, ticket, ink, request_id: api.requestId() });
    tab.set("outbox", this.#lines);
    this.send();
  }

  get size() {
    return this.#lines.length;
  }

  waitingLines(enrolment) {
    return this.#lines.filter(({ name }) => name === enrolment).map(({ ink }) => ink.text);
  }

  async send() {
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
        tab.set("outbox", this.#lines);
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
