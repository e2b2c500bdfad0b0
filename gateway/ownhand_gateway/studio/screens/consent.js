// Where an enrolment begins: consent, or a code from an earlier visit.

import * as api from "../lib/api.js";
import { button, dialog, field, form, h, icon } from "../lib/dom.js";
import { session } from "../lib/session.js";

const STATEMENT =
  "This is my own handwriting. I agree that it is stored, and used to write other text in my hand, until I delete it.";

const POINTS = [
  ["pen", "Copy a few short lines", "Write as you always do. Six lines give a first result."],
  ["clock", "See it write", "The more lines you copy, the more it is like you."],
  ["lock", "It stays yours", "Strike out a letter, or delete it all, at any time."],
];

export function consent() {
  // One id for one content, so that pressing again after a lost answer makes no second writer.
  const ids = new Map();
  async function begin({ name }) {
    if (!ids.has(name)) ids.set(name, api.requestId());
    const request = { display_name: name.trim(), consent: { statement: STATEMENT }, request_id: ids.get(name) };
    await session.adopt(await api.post("enrolments", request));
  }

  return h(
    ".welcome",
    {},
    h(
      "section.pitch",
      {},
      h("h1", {}, "Your handwriting, ", h("em", {}, "for any words.")),
      h(
        "ul",
        {},
        POINTS.map(([name, title, text]) =>
          h("li", {}, h(".badge", {}, icon(name)), h("", {}, h("strong", {}, title), h("p", {}, text))),
        ),
      ),
    ),
    form(
      ".card",
      begin,
      h("h2", {}, "Before you start"),
      field(
        "Your name (optional)",
        h("input", { name: "name", maxlength: 200, autocomplete: "off", spellcheck: "false" }),
      ),
      h("label.check.statement", {}, h("input", { type: "checkbox", required: true }), h("span", {}, STATEMENT)),
      h(
        ".stack",
        {},
        h("button.primary.large", { type: "submit" }, "Start writing", icon("next")),
        button(".quiet", resume, "I have a code from last time"),
      ),
    ),
  );
}

function resume() {
  const code = h("input", {
    name: "resume_code",
    required: true,
    placeholder: "XXXX-XXXX-XXXX",
    autocapitalize: "characters",
    spellcheck: "false",
  });
  dialog("Welcome back", (close) =>
    form(
      "",
      async (request) => session.adopt(await api.post("enrolments:resume", request)),
      field("Your code", code),
      h(".actions", {}, button("", close, "Cancel"), h("button.primary", { type: "submit" }, "Carry on")),
    ),
  );
}
