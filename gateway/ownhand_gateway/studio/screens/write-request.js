// The Write screen's settings, and the request that they make.

export const NOTE_WIDTH = "170"; // mm, on a sheet as long as the text needs
export const OWN_SIZE = "own";
/** What the server gives a pen that has no width, in x-heights. */
const NATURAL_WIDTH = 0.135;

/** An empty field, or a width of 0, leaves the choice to the server. */
export const DEFAULTS = {
  neatness: 0,
  slant: 0,
  spacing: 1,
  word_spacing: 1,
  x_height: 3,
  borrow: true,
  width: 0,
  color: "#16204a",
  paper: NOTE_WIDTH,
  size: "120x80",
  landscape: false,
  margins: "",
  align: "left",
  valign: "top",
  line_spacing: 1,
  line_height: "",
  fit: false,
  wrap: true,
  background: "",
  dpi: "",
  speed: "",
  pen_up: "",
  pen_down: "",
  feed: "",
};

export const penWidth = ({ width }, xHeight) => width || NATURAL_WIDTH * xHeight;

/** The settings as a WriteRequest, less its text and format. */
export function requestFrom(settings) {
  const given = (...names) =>
    Object.fromEntries(names.filter((name) => settings[name] !== "").map((name) => [name, settings[name]]));
  return {
    ...given("style", "seed"),
    controls: given("neatness", "slant", "spacing", "word_spacing", "x_height", "borrow"),
    page: {
      paper: settings.paper === OWN_SIZE ? settings.size : settings.paper,
      margins: (settings.margins.match(/-?\d*\.?\d+/g) ?? []).map(Number),
      ...given("landscape", "align", "valign", "line_spacing", "line_height", "fit", "wrap"),
    },
    pen: {
      width: settings.width || undefined,
      ...given("color", "background", "dpi", "speed", "pen_up", "pen_down", "feed"),
    },
  };
}
