// Enrolling from a file of ink.

import * as api from "../lib/api.js";
import { button, count, dialog, field, form, h, toast } from "../lib/dom.js";

export function importInk(lesson) {
  let request_id = api.requestId();
  const changed = () => (request_id = api.requestId());

  dialog("Add handwriting from a file", (close) =>
    form(
      "",
      async ({ file, transcript }) => {
        const request = { data: await api.base64(file), transcript, request_id };
        const { samples, skipped, skipped_count, enrolment } = await api.post(
          `${lesson.enrolment.name}:importInk`,
          request,
        );
        lesson.update(enrolment);
        close();
        toast(
          `Added ${count(samples, "sample")}.${skipped_count ? ` Left out ${skipped_count}, such as ${skipped[0]}.` : ""}`,
        );
      },
      field(
        "Ink file",
        h("input", { name: "file", type: "file", required: true, onchange: changed }),
        "InkML, Xournal++, reMarkable, UNIPEN, ink JSON or a tablet recording.",
      ),
      field(
        "What it says",
        h("textarea", { name: "transcript", rows: 5, oninput: changed }),
        "Leave this empty if the file has its own text.",
      ),
      h(".actions", {}, button("", close, "Cancel"), h("button.primary", { type: "submit" }, "Add")),
    ),
  );
}
