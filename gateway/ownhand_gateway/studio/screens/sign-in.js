// The key, and for a kiosk's key, the pairing.

import { field, form, h } from "../lib/dom.js";
import { session } from "../lib/session.js";

const submit = (label) => h("button.primary.large", { type: "submit" }, label);

export function signIn() {
  const card = form(
    ".card.narrow",
    async ({ key }) => {
      const secret = key.trim();
      if (!/^[ -~]+$/.test(secret)) throw new Error("that is not a key");
      const { forKiosk } = await session.check(secret);
      if (forKiosk) card.replaceWith(pairing(secret));
      else await session.signIn(secret);
    },
    h("h1", {}, "Sign in to the studio"),
    h("p", {}, "Teach Ownhand your handwriting, then write anything in it."),
    field("API key", h("input", { name: "key", type: "password", required: true, autocomplete: "off" }), [
      h("code", {}, "ownhand serve"),
      " prints one when it starts. A kiosk’s key turns this browser into a kiosk.",
    ]),
    submit("Sign in"),
  );
  return card;
}

function pairing(secret) {
  const number = (name, value, min, max) => h("input", { name, type: "number", value, min, max, required: true });
  return form(
    ".card.narrow",
    ({ capture, port, idle }) => {
      if (capture && !isSecureContext)
        throw new Error("pairing with a tablet service needs this page to come over HTTPS");
      return session.signIn(secret, { port: capture ? Number(port) : 0, idleSeconds: Number(idle) });
    },
    h("h1", {}, "Set up this kiosk"),
    h("p", {}, "This browser will keep the key, and clear itself between people."),
    h(
      "label.check",
      {},
      h("input", { type: "checkbox", name: "capture", checked: true }),
      h("span", {}, "Take ink from ", h("code", {}, "ownhand capture"), " on this machine"),
    ),
    h(
      ".pair",
      {},
      field("Its screen port", number("port", 8765, 1, 65535)),
      field("Clear after, in seconds", number("idle", 120, 2, 1800)),
    ),
    submit("Start the kiosk"),
  );
}
