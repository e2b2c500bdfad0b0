// Each character's learned forms, to strike out the bad ones; and deleting everything.

import { bounds, picture } from "../ink/draw.js";
import * as api from "../lib/api.js";
import { busy, button, count, dialog, empty, h, icon, put, sentence, toast } from "../lib/dom.js";
import { go, nameOf, session } from "../lib/session.js";
import { startTraining } from "./train.js";

const KINDS = [/\p{Ll}/u, /\p{Lu}/u, /\d/, /./];
const rank = (character) => KINDS.findIndex((kind) => kind.test(character));

export function letters(signal) {
  const { writer } = session;
  const enrol = button(".primary", () => go("enrol"), "Go to Enrol");
  if (!writer) return empty("Whose letters?", "Choose a writer in the bar above, or enrol a new one.", enrol);
  const content = h(".alphabet");
  if (writer.style) {
    put(content, h("p.placeholder", {}, "Fetching your letters…"));
    load(writer, signal).then(
      (forms) => put(content, alphabet(forms)),
      (error) => put(content, empty("Your letters could not be fetched", sentence(error.message))),
    );
  } else {
    put(
      content,
      empty(
        "No letters yet",
        "Copy a few lines and train your style. Every letter that it learns appears here.",
        enrol,
      ),
    );
  }
  return [content, privacy(writer)];
}

/** By character. */
async function load(writer, signal) {
  const [forms, samples] = await Promise.all([
    api.list(`${writer.style}/letterForms`, "letter_forms", signal),
    api.list(`${writer.name}/samples`, "samples", signal),
  ]);
  const struck = new Map(samples.map(({ name, struck_letters }) => [name, struck_letters]));
  const byCharacter = new Map();
  forms.sort((a, b) => rank(a.character) - rank(b.character) || a.character.localeCompare(b.character));
  for (const form of forms) {
    if (!byCharacter.has(form.character)) byCharacter.set(form.character, []);
    const positions = struck.get(form.sample);
    byCharacter
      .get(form.character)
      .push({ ...form, known: Boolean(positions), struck: positions?.includes(form.position) });
  }
  return byCharacter;
}

function alphabet(byCharacter) {
  const all = [...byCharacter.values()].flat();
  // One scale for all, so that a letter of the wrong size stands out.
  const heights = all.map(({ ink }) => bounds(ink.strokes).height).sort((a, b) => a - b);
  const size = heights[Math.floor(0.9 * heights.length)];
  const [detail, pending] = [h("section.card.forms"), h(".pending")];
  const retrain = button(".primary", startTraining, "Train again");

  function showPending() {
    const struck = all.filter((form) => form.struck).length;
    put(
      pending,
      struck > 0 && [
        h(
          "p",
          {},
          `${count(struck, "letter")} struck out. Train again to write without ${struck === 1 ? "it" : "them"}.`,
        ),
        retrain,
      ],
    );
  }

  function tile(form, index) {
    const label = `Strike out ${form.character}, form ${index + 1}`;
    const element = h(
      "button.form",
      { "aria-label": label, "aria-pressed": String(Boolean(form.struck)), disabled: !form.known },
      picture(form.ink.strokes, "", size),
    );
    const toggle = async () => {
      await api.post(`${form.sample}:strikeLetter`, { position: form.position, restore: Boolean(form.struck) });
      element.ariaPressed = form.struck = !form.struck;
      showPending();
    };
    element.addEventListener("click", () => busy(element, toggle));
    return element;
  }

  function choose(character) {
    const forms = byCharacter.get(character);
    const title = h("h2", {}, `${count(forms.length, "form")} of `, h("kbd", {}, character));
    put(
      detail,
      h("header", {}, title, h("p", {}, "Press one to strike it out, and again to bring it back.")),
      h(".tiles", {}, forms.map(tile)),
      pending,
    );
  }

  const keys = [...byCharacter].map(([character, forms], index) =>
    h(
      "label.choice",
      {},
      h("input", {
        type: "radio",
        name: "character",
        checked: !index,
        "aria-label": character,
        onchange: () => choose(character),
      }),
      picture(forms[0].ink.strokes, "", size),
      h("span", {}, h("b", {}, character), forms.length),
    ),
  );
  if (!keys.length) return empty("No letters of your own", "This style has only borrowed letters.");
  choose(byCharacter.keys().next().value);
  showPending();
  return [
    h(
      "section.card",
      {},
      h(
        "header",
        {},
        h("h1", {}, "My letters"),
        h("p", {}, `${count(all.length, "form")} of ${count(keys.length, "character")}`),
      ),
      h(".tiles", {}, keys),
    ),
    detail,
  ];
}

function privacy(writer) {
  const code = session.lesson.enrolment.resume_code;
  const agreed = new Date(writer.consent.grant_time).toLocaleDateString("en-GB", { dateStyle: "long" });
  async function erase() {
    await session.deleteWriter();
    toast("Everything has been deleted.");
  }
  const confirm = () =>
    dialog("Delete everything?", (close) => [
      h(
        "p",
        {},
        `Every line that ${session.kiosk ? "you" : nameOf(writer)} wrote, and every style learned from them, is removed for good.`,
      ),
      h(".actions", {}, button("", close, "Keep it"), button(".danger.solid", erase, "Delete for good")),
    ]);
  return h(
    "section.card.privacy",
    {},
    h(".badge", {}, icon("lock")),
    h(
      "",
      {},
      h("strong", {}, "Your handwriting is yours"),
      h("p", {}, `Consent was given on ${agreed}.`, code && [" Your code for any kiosk is ", h("code", {}, code), "."]),
    ),
    button(".danger", confirm, icon("bin"), "Delete everything"),
  );
}
