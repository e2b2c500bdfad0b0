// The link to the kiosk's capture service. Its messages are those of CaptureService.Attend, as JSON.

import { hex } from "./api.js";

const RETRY_MS = 400;
const WRONG_KEY = 4401;

/** Fires "status", "move", "change" and "line", each with that part of the CaptureEvent. */
class Tablet extends EventTarget {
  paired = false;
  /** Null while the service cannot be reached. */
  status = null;
  #socket = null;
  #sheet = null;
  #refusal = "";

  async pair(key, port) {
    this.paired = true;
    const code = hex(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(`ownhand-capture:${key}`)));
    this.#connect(`ws://127.0.0.1:${port}`, code);
  }

  #connect(url, code) {
    const socket = new WebSocket(url);
    socket.onopen = () => {
      socket.send(code);
      this.#socket = socket;
      if (this.#sheet) this.open(this.#sheet);
    };
    socket.onmessage = ({ data }) => {
      const [[kind, detail]] = Object.entries(JSON.parse(data));
      if (kind === "status") [this.status, this.#refusal] = [detail, ""];
      this.dispatchEvent(new CustomEvent(kind, { detail }));
    };
    socket.onclose = ({ code: reason }) => {
      const displaced = this.status?.displaced;
      this.#socket = this.status = null;
      if (reason === WRONG_KEY) this.#refusal = "the tablet service holds another key than this page";
      if (displaced) this.#refusal = "another window has taken over the tablet; reload to take it back";
      else setTimeout(() => this.#connect(url, code), RETRY_MS);
      this.dispatchEvent(new CustomEvent("status"));
    };
  }

  /** The one in use, with its width and height in millimetres. */
  get surface() {
    return this.status?.tablets?.find(({ problem }) => !problem);
  }

  /** Why the kiosk's tablet cannot be written on, if it has one. */
  get problem() {
    if (!this.paired || this.surface) return "";
    if (!this.status) return this.#refusal || "waiting for the tablet service";
    const [unreadable] = this.status.tablets ?? [];
    return unreadable ? `${unreadable.name}: ${unreadable.problem}` : "no tablet is plugged in";
  }

  /** Record onto this sheet, now and after every reconnection. */
  open(sheet) {
    this.#sheet = sheet;
    this.#socket?.send(JSON.stringify({ open: sheet }));
  }

  /** "undo", "clear", "finish", "pause" or "leave". */
  act(action) {
    if (action !== "undo" && action !== "clear") this.#sheet = null;
    this.#socket?.send(JSON.stringify({ action: `ACTION_${action.toUpperCase()}` }));
  }
}

export const tablet = new Tablet();
