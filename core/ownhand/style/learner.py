"""Learning a style, stage by stage."""

from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np

from ownhand.characters import ALPHABET
from ownhand.motion import fit_motion
from ownhand.population.borrowing import borrow_forms
from ownhand.style.forms import Forms
from ownhand.style.kinship import nearest
from ownhand.style.model import Style
from ownhand.style.quality import select_forms
from ownhand.style.report import ENOUGH, Learned, Report
from ownhand.style.shapes import Pull, fit_shapes
from ownhand.style.survey import Sample, Survey, nothing_usable, survey

NEIGHBOURS, REACH = 6, 0.6
"""A form's shape model takes this many of its kin, from within this many x-heights."""
PULL, SCARCE_PULL = Pull(shape=0.2, affine=0.0, smoothing=4.0), Pull(shape=0.4, affine=0.5, smoothing=4.0)
SCARCE, PLENTY = 200, 700
"""Letters. With few, the accidents of each would be written again and again, so it is pulled further to its kin."""


def learn(samples: Iterable[Sample], progress: Callable[[float], None] | None = None) -> Learned:
    """A style from words or lines with transcripts. A bad sample is skipped and reported.

    An ink that has `char` keeps those boundaries. Raises `InkError` if nothing can be used.
    """
    show = progress or (lambda done: None)
    found = survey(list(samples), lambda done: show(0.7 * done))
    own = select_forms(found.letters)
    if not len(own):
        raise nothing_usable(found.rejected)
    forms = _with_shape_models(own, borrow_forms(own))
    style = Style(forms.packed(), found.pairs, found.habits, fit_motion(found.inks, found.x_heights))
    show(1.0)
    return Learned(style, _report(found, own))


def _with_shape_models(own: Forms, lent: Forms) -> Forms:
    """Borrowed forms of a thin letter stand among its kin, and so steady it."""
    everything = Forms.joined([own, lent])
    neighbours, subclass = nearest(everything, NEIGHBOURS, REACH)
    pull = Pull(*(np.interp(len(own), (SCARCE, PLENTY), ends) for ends in zip(SCARCE_PULL, PULL, strict=True)))
    return Forms.joined([fit_shapes(everything, neighbours[: len(own)], pull), lent]).with_columns(subclass=subclass)


def _report(found: Survey, own: Forms) -> Report:
    kept = set(own.table["character"].tolist())
    codes = found.letters.table["character"][np.isfinite(found.letters.table["cost"])].tolist()
    counts = dict(sorted(Counter(chr(code) for code in codes if code in kept).items()))
    thin = "".join(character for character, count in counts.items() if count < ENOUGH)
    return Report(found.words, tuple(found.rejected), counts, thin, "".join(c for c in ALPHABET if c not in counts))
