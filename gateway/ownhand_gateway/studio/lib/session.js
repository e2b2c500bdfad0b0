// Who is signed in, and whose handwriting is on the screen.

import * as api from "./api.js";
import { Lesson } from "./lesson.js";
import { outbox } from "./outbox.js";
import { device, tab } from "./saved.js";
import { tablet } from "./tablet.js";

/** Everything of one person that the tab remembers. */
const PERSONAL = ["enrolment", "prompt", "draft", "note", "job"];

/** Fires "change" when the whole page must be drawn again, and "style" when the writer has a new one. */
class Session extends EventTarget {
  scopes = null;
  /** {port, idleSeconds} on a kiosk. */
  kiosk = null;
  lesson = null;
  /** The Writer resource of `lesson`. */
  writer = null;
  writers = [];

  can(scope) {
    return this.scopes.includes("SCOPE_ADMIN") || this.scopes.includes(`SCOPE_${scope.toUpperCase()}`);
  }

  async check(secret) {
    api.useKey(secret);
    const { scopes } = await api.get("key");
    return { scopes, forKiosk: scopes.length === 1 && scopes[0] === "SCOPE_KIOSK" };
  }

  async signIn(secret, kiosk = null) {
    const { scopes, forKiosk } = await this.check(secret);
    // Any wider key would let the public see every writer.
    this.kiosk = forKiosk ? { port: 0, idleSeconds: 120, ...kiosk } : null;
    if (forKiosk) device.set("kiosk", { secret, ...this.kiosk });
    else tab.set("key", secret);
    this.scopes = scopes;
    this.catalog = await api.get("catalog");
    if (this.kiosk?.port && !tablet.paired) await tablet.pair(secret, this.kiosk.port);
    await this.#listWriters();
    const name = tab.get("enrolment");
    const enrolment = name && (await api.get(name).catch((error) => (error.final ? null : Promise.reject(error))));
    outbox.start(forKiosk);
    await (enrolment ? this.adopt(enrolment) : this.forget());
  }

  signOut() {
    this.#clear();
    tab.set("key", null);
    device.set("kiosk", null);
    location.replace(location.pathname);
  }

  async adopt(enrolment) {
    const writer = await api.get(enrolment.writer);
    if (!this.writers.some(({ name }) => name === writer.name)) await this.#listWriters();
    if (tab.get("enrolment") !== enrolment.name) this.#clear();
    this.lesson?.close();
    tab.set("enrolment", enrolment.name);
    [this.lesson, this.writer] = [new Lesson(enrolment), writer];
    this.dispatchEvent(new Event("change"));
  }

  async refreshWriter() {
    const before = this.writer;
    const now = before && (await api.get(before.name));
    if (this.writer !== before || now?.style === before?.style) return;
    this.writer = now;
    this.dispatchEvent(new Event("style"));
  }

  /** Leave nothing of the person in the page. */
  forget() {
    this.#clear();
    this.dispatchEvent(new Event("change"));
  }

  async deleteWriter() {
    const { name } = this.writer;
    tablet.act("clear");
    tablet.act("leave");
    await api.remove(name);
    this.writers = this.writers.filter((writer) => writer.name !== name);
    this.forget();
  }

  #clear() {
    this.lesson?.close();
    this.lesson = this.writer = null;
    for (const name of PERSONAL) tab.set(name, null);
  }

  async #listWriters() {
    if (this.can("enrol")) this.writers = await api.list("writers", "writers");
  }
}

export const session = new Session();

export const nameOf = (writer) => writer.display_name || `Writer ${writer.name.split("/")[1].slice(0, 6)}`;

/** Show a screen. A kiosk keeps no history for the next person to step back through. */
export function go(screen) {
  if (session.kiosk) location.replace(`#${screen}`);
  else location.hash = screen;
}
