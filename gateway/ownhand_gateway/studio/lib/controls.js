// Form controls that each show and change one setting.

import { field, h, select } from "./dom.js";

/** `changed` is given the name of each setting that the person changes in `settings`. */
export function controlsFor(settings, changed) {
  const set = (name, value) => {
    settings[name] = value;
    changed(name);
  };

  const radio = (name, value, label) =>
    h("input", {
      type: "radio",
      name,
      checked: settings[name] === value,
      "aria-label": label,
      onchange: () => set(name, value),
    });

  /** Radio buttons side by side, from [value, label] pairs. */
  const segmented = (name, label, options) =>
    h(
      ".segmented",
      { role: "radiogroup", "aria-label": label },
      options.map(([value, text]) => h("label", {}, radio(name, value), text)),
    );

  function slider(name, label, [min, max, step], format) {
    const output = h("output", { "aria-hidden": "true" }, format(settings[name]));
    const oninput = ({ target }) => {
      output.value = target.ariaValueText = format(target.valueAsNumber);
      set(name, target.valueAsNumber);
    };
    const input = h("input", { type: "range", min, max, step, value: settings[name], oninput });
    input.ariaValueText = output.value;
    return h("label.slider", {}, h("span", {}, label), input, output);
  }

  const choice = (name, label, options) =>
    field(label, select(options, { onchange: ({ target }) => set(name, target.value) }, settings[name]));

  function check(name, label) {
    const onchange = ({ target }) => set(name, target.checked);
    return h("label.check", {}, h("input", { type: "checkbox", checked: settings[name], onchange }), label);
  }

  function entry(name, label, attributes, tag = "input") {
    const control = h(tag, { spellcheck: "false", ...attributes, oninput: () => set(name, control.value.trim()) });
    control.value = settings[name];
    return field(label, control);
  }

  const number = (name, label, placeholder) => entry(name, label, { type: "number", min: 0, step: "any", placeholder });

  return { radio, segmented, slider, choice, check, entry, number };
}
