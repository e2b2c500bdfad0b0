// The studio's frame: signing in, the bar, and which screen is shown.

import * as api from "./lib/api.js";
import { button, complain, dialog, empty, h, icon, put, select, sentence } from "./lib/dom.js";
import { reset, startKiosk } from "./lib/kiosk.js";
import { device, tab } from "./lib/saved.js";
import { go, nameOf, session } from "./lib/session.js";
import { consent } from "./screens/consent.js";
import { enrol } from "./screens/enrol.js";
import { letters } from "./screens/letters.js";
import { read } from "./screens/read.js";
import { signIn } from "./screens/sign-in.js";
import { train } from "./screens/train.js";
import { write } from "./screens/write.js";

const enrols = () => session.kiosk || session.can("enrol");

// A screen is a function of an AbortSignal, which fires when it is left, and gives its elements.
const SCREENS = {
  enrol: { title: "Enrol", offered: enrols, show: (signal) => (session.lesson ? enrol(signal) : consent()) },
  train: { under: "enrol", offered: () => session.lesson && tab.get("job"), show: train },
  write: { title: "Write", offered: () => (session.kiosk ? session.lesson : session.can("write")), show: write },
  letters: { title: "My letters", offered: () => (session.kiosk ? session.lesson : enrols()), show: letters },
  read: { title: "Read", offered: () => session.can("enrol"), show: read },
};

const [bar, main] = ["bar", "screen"].map((id) => document.getElementById(id));
const brand = () => h(".brand", {}, h("img", { src: "mark.svg", alt: "" }), "Ownhand");
let showing = new AbortController();

function render() {
  if (location.hash === "#unpair") return session.signOut();
  if (!session.scopes) return;
  showing.abort();
  showing = new AbortController();
  for (const open of document.querySelectorAll("dialog, .toast")) open.remove();
  const offered = Object.keys(SCREENS).filter((name) => SCREENS[name].offered());
  const name = offered.find((each) => `#${each}` === location.hash) ?? offered[0];
  const current = SCREENS[name].under ?? name;
  const tabs = offered.filter((each) => SCREENS[each].title).map((each) => tabFor(each, each === current));
  put(bar, brand(), h("nav", { "aria-label": "Screens" }, tabs.length > 1 && tabs), h(".account", {}, account()));
  document.title = `${SCREENS[current].title} · Ownhand Studio`;
  main.className = name;
  put(main, SCREENS[name].show(showing.signal));
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
}

function tabFor(name, current) {
  const onclick = (event) => {
    event.preventDefault();
    go(name);
  };
  return h("a", { href: `#${name}`, "aria-current": current && "page", onclick }, SCREENS[name].title);
}

function account() {
  if (session.kiosk) return session.lesson && button("", farewell, icon("check"), "I’m done");
  const writers = session.writers.map((writer) => [writer.name, nameOf(writer)]);
  writers.sort((a, b) => a[1].localeCompare(b[1]));
  const onchange = ({ target: { value } }) => {
    if (value) return api.get(value.replace("writers", "enrolments")).then((found) => session.adopt(found), complain);
    go("enrol");
    session.forget();
  };
  return [
    writers.length > 0 &&
      select([["", "New writer"], ...writers], { "aria-label": "Writer", onchange }, session.writer?.name),
    button(".quiet", () => session.signOut(), icon("leave"), h("span.wide", {}, "Sign out")),
  ];
}

function farewell() {
  dialog("Thank you", (close) => [
    h(
      "p",
      {},
      "Keep this code to add more lines, or to delete your handwriting, at any of our kiosks. Whoever has it can write in your hand.",
    ),
    h("p.code", {}, session.lesson.enrolment.resume_code),
    h(".actions", {}, button("", close, "Go back"), button(".primary", reset, "Clear the screen")),
  ]);
}

async function start() {
  put(bar, brand());
  if (location.hash === "#unpair") return session.signOut();
  const { secret = tab.get("key"), ...kiosk } = device.get("kiosk") ?? {};
  // A kiosk that boots before its network must come up by itself.
  while (secret) {
    try {
      return await session.signIn(secret, kiosk);
    } catch (error) {
      if (error.code === 401) break;
      put(main, empty("Waiting for the server", `${sentence(error.message)} This page keeps trying.`));
      await api.pause(2000);
    }
  }
  put(main, signIn());
  main.querySelector("input").focus();
}

session.addEventListener("change", () => session.kiosk && startKiosk(), { once: true });
session.addEventListener("change", render);
session.addEventListener("style", () => ["write", "letters"].includes(main.className) && render());
addEventListener("hashchange", render);
start();
