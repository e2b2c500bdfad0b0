"""Shapes that the corpus lacks, drawn for Ownhand: accents, and the letters and signs beyond ASCII.

The two slashes are here too, since taking the slant out of a corpus stands them upright.

Each is points in x-heights, y up, that a smooth pen passes through. `;` makes a corner at the
point before it, and `|` lifts the pen. An accent is drawn about the place where it is attached.
"""

import numpy as np

from ownhand.arrays import Floats
from ownhand.ink.geometry import resample
from ownhand.style.forms import DRAWN, FORM, LIFT, Forms
from ownhand.style.landmarks import FINE_STEP, in_pieces

MARKS = {
    "\u0300": "-.2,.8 0,.55 .2,.36",  # grave
    "\u0301": "-.18,.35 .04,.6 .28,.82",  # acute
    "\u0302": "-.33,.34 -.15,.58 0,.76 ; .15,.55 .33,.35",  # circumflex
    "\u0303": "-.42,.4 -.22,.6 0,.52 .2,.44 .44,.64",  # tilde
    "\u0304": "-.36,.44 0,.47 .38,.48",  # macron
    "\u0306": "-.33,.7 -.2,.44 0,.37 .2,.45 .34,.72",  # breve
    "\u0307": "-.03,.55 .04,.47",  # dot
    "\u0308": "-.25,.58 -.23,.44 | .23,.59 .25,.45",  # diaeresis
    "\u030a": ".05,.74 -.14,.68 -.2,.5 -.04,.33 .16,.41 .19,.62 .02,.74",  # ring
    "\u030b": "-.3,.35 -.04,.8 | .1,.35 .37,.8",  # double acute
    "\u030c": "-.32,.76 -.15,.53 0,.35 ; .16,.57 .34,.79",  # caron
    "\u0312": ".1,.82 -.04,.6 -.05,.38",  # turned comma
    "\u0315": ".04,.08 .03,-.16 -.08,-.42",  # the caron of a tall letter
    "\u0323": "-.03,-.33 .04,-.41",  # dot below
    "\u0326": ".06,-.24 .04,-.46 -.1,-.68",  # comma below
    "\u0327": ".03,0 -.03,-.22 ; .16,-.3 .16,-.5 0,-.6 -.2,-.56",  # cedilla
    "\u0328": ".08,.03 -.14,-.2 -.16,-.44 .02,-.52 .2,-.43",  # ogonek
    "\u0335": "-.36,-.02 0,0 .38,.03",  # bars and slashes through a letter
    "\u0336": "-.95,-.03 0,0 .95,.04",
    "\u0337": "-.33,-.2 0,0 .36,.26",
    "\u0338": ".42,.68 0,0 -.42,-.68",
}
_E = "1.3,1.65 .95,1.8 .5,1.55 .25,.9 .4,.25 .85,0 1.3,.17"
GLYPHS = {
    "ß": "0,-.45 0,.6 .04,1.55 .36,1.98 .72,1.75 .66,1.35 .34,1.12 ; .78,.95 .94,.5 .7,.08 .3,.06",
    "þ": "0,2 0,.5 0,-1 | 0,.62 .35,.98 .75,.85 .82,.42 .5,.04 0,.1",
    "Þ": "0,2 0,1 0,0 | 0,1.52 .6,1.55 1.02,1.25 .95,.75 .5,.52 0,.5",
    "ð": ".8,.75 .45,.98 .08,.72 .04,.25 .38,0 .76,.25 .85,.85 .62,1.5 .15,1.98 | .2,1.4 .5,1.6 .85,1.8",
    "Æ": "0,0 .5,1 1.05,2 ; 1.05,1 1.05,0 ; 1.5,0 2,.03 | 1.05,2 1.5,2 1.95,2.02 | .42,.85 1.1,.92 1.8,.98",
    "ŋ": "0,1 0,.5 0,0 ; .08,.6 .42,.98 .74,.78 .77,0 .72,-.65 .48,-.95 .2,-.8",
    "Ŋ": "0,2 0,1 0,0 ; .08,1.3 .6,1.97 1.12,1.65 1.2,.6 1.15,-.25 .85,-.6 .5,-.48",
    "ĸ": "0,1 0,.5 0,0 | .68,1 .35,.68 .03,.48 ; .4,.25 .74,0",
    "ſ": ".72,1.78 .48,2 .14,1.78 .04,1 0,0",
    "µ": "0,1 0,0 0,-.9 ; .02,.3 .3,0 .62,.3 .72,1 ; .73,.3 .92,0",
    "ª": ".5,1.9 .22,1.98 0,1.65 .15,1.38 .42,1.55 .52,1.95 ; .52,1.55 .65,1.36 | 0,1.05 .65,1.07",
    "º": ".32,2 .05,1.85 .04,1.5 .3,1.36 .56,1.58 .52,1.9 .28,2 | 0,1.05 .6,1.07",
    "°": ".28,2 .04,1.9 .02,1.62 .25,1.48 .48,1.64 .46,1.9 .24,2",
    "€": f"{_E} | 0,1.08 .5,1.1 1,1.1 | 0,.68 .45,.7 .92,.7",
    "£": "1.15,1.55 .9,1.82 .52,1.62 .44,1 .38,.4 .05,0 ; .45,.08 .85,0 1.25,.1 | .05,.9 .5,.92 .9,.92",
    "¥": "0,1.8 .28,1.35 .55,.95 ; .85,1.4 1.1,1.8 | .55,.95 .55,.5 .55,0 | .12,.8 1,.82 | .12,.48 1,.5",
    "¢": ".75,.85 .42,1.02 .08,.75 .08,.25 .4,0 .78,.17 | .48,1.35 .42,.5 .36,-.32",
    "§": ".7,1.8 .4,1.98 .1,1.7 .4,1.3 .72,.9 .48,.55 | .3,1.35 .03,1 .35,.58 .66,.15 .36,-.15 .04,.03",
    "×": "0,1.08 .35,.72 .7,.35 | .7,1.08 .35,.72 0,.35",
    "÷": "0,.7 .5,.72 1,.73 | .47,1.2 .53,1.13 | .47,.31 .53,.24",
    "±": "0,.85 .48,.87 .95,.88 | .48,1.32 .48,.85 .47,.42 | 0,.08 .48,.1 .95,.1",
    "·": "0,.7 .07,.62",
    "¿": ".5,.75 .48,.35 .15,.02 0,-.35 .3,-.68 .7,-.62 .9,-.35 | .48,1.26 .54,1.18",
    "¡": ".03,.75 .02,0 0,-.65 | 0,1.26 .06,1.18",
    "«": ".38,.95 0,.55 ; .38,.17 | .78,.95 .4,.55 ; .78,.17",
    "»": "0,.95 .38,.55 ; 0,.17 | .4,.95 .78,.55 ; .4,.17",
    "/": ".95,2 .5,.95 0,-.15",
    "\\": "0,2 .45,.95 .9,-.15",
    "–": "0,.62 .55,.65 1.15,.66",
    "—": "0,.61 1.1,.65 2.2,.66",
}


def drawn_forms(shapes: dict[str, str]) -> Forms:
    """One form for each shape. Its first mode tilts it."""
    strokes = [[_stroke(stroke) for stroke in shape.split("|")] for shape in shapes.values()]
    paths = [path for shape in strokes for path in shape]
    points, flags, bounds = in_pieces(*resample(np.vstack(paths), np.cumsum([0, *map(len, paths)]), FINE_STEP))
    table = np.zeros(len(shapes), FORM)
    table["character"], table["size"] = [ord(c) for c in shapes], np.diff(bounds[np.cumsum([0, *map(len, strokes)])])
    forms = Forms.rigid(table, points * [1, -1], flags).with_columns(entry=LIFT, exit=LIFT, origin=DRAWN, sample=-1)
    centres = np.add.reduceat(forms.points, forms.bounds[:-1]) / table["size"][:, None]
    forms.modes[:, 0] = 0.06 * (forms.points - centres[forms.owners])[:, ::-1] * [1, -1]
    return forms


def _stroke(spelling: str) -> Floats:
    parts: list[Floats] = []
    for part in spelling.split(";"):
        given = np.array([point.split(",") for point in part.split()], float)
        parts.append(_through(np.vstack([parts[-1][-1:], given]) if parts else given))
    return np.vstack(parts)


def _through(points: Floats) -> Floats:
    """A smooth curve through the points, by the four-point subdivision rule."""
    for _ in range(4):
        padded = np.vstack([2 * points[0] - points[1], points, 2 * points[-1] - points[-2]])
        between = (9 * (padded[1:-2] + padded[2:-1]) - padded[:-3] - padded[3:]) / 16
        points = np.insert(points, np.arange(1, len(points)), between, axis=0)
    return points
