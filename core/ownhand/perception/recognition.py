"""Read ink: choose the reader, line by line, and give the readings their boundaries."""

from dataclasses import replace
from itertools import product

import numpy as np

from ownhand.arrays import Ints
from ownhand.errors import InkError
from ownhand.ink import Ink
from ownhand.perception.classifier import SEVERAL
from ownhand.perception.digits import read_digits
from ownhand.perception.language import Lexicon, english
from ownhand.perception.models import character_classifier, digit_classifier
from ownhand.perception.results import Digit, Mode, Reading, Recognition, check_options
from ownhand.perception.sizing import lines_of
from ownhand.perception.structure import check_length
from ownhand.perception.words import read_words
from ownhand.segmentation import segment
from ownhand.segmentation.model import bundled_models

ALONE = 0.1
"""Text is taken for one character when the probability that it is several is below this."""
_MOST_STROKES = 6
"""In one character."""


def recognize(ink: Ink, mode: Mode = "text", lexicon: Lexicon | None = None, best: int = 1) -> Recognition:
    """Read a character, a word, a line or a page. The ink's own text is not looked at.

    - "text": English words, names, numbers and punctuation; or, with a `lexicon`, its entries only.
    - "letters": the same by a letter trigram, favouring no word.
    - "character": one printable ASCII character.
    - "digits": a digit or a number, with `?` for what is no digit.

    >>> from ownhand.ink import Stroke
    >>> recognize(Ink.from_strokes([Stroke(x=[0, 6, 2], y=[0, 0, 9])]), "digits").text
    '7'
    """
    check_options(mode, lexicon is not None, best)
    check_length(ink)
    if mode == "character":
        return Recognition.of(ink, _characters(ink, best)[0])
    lines = lines_of(ink)
    if len(lines) == 1:
        return _line(ink, mode, lexicon, best)
    return _page(ink, lines, [_line(ink.take(strokes), mode, lexicon, best) for strokes in lines], best)


def _characters(ink: Ink, best: int) -> tuple[list[Reading], float]:
    """The readings if the ink is one character, and the probability that it is more."""
    classifier = character_classifier()
    scores = classifier.log_probabilities([ink.paths])[0].astype(float)
    several = classifier.classes.index(SEVERAL)
    more, scores[several] = np.exp(scores[several]), -np.inf
    chances, char = np.exp(scores - np.logaddexp.reduce(scores)), np.zeros(len(ink.xy), np.int32)
    ranked = np.argsort(-scores)[: min(best, len(scores) - 1)]
    return [Reading(classifier.classes[i], float(chances[i]), char) for i in ranked], more


def _line(ink: Ink, mode: Mode, lexicon: Lexicon | None, best: int) -> Recognition:
    if mode == "digits":
        return read_digits(ink, digit_classifier(), best)
    if lexicon is None and ink.stroke_count <= _MOST_STROKES:
        readings, more = _characters(ink, best)
        if more < ALONE:
            return Recognition.of(ink, readings)
    texts = read_words(ink, lexicon or english(mode == "text"), bundled_models())
    if lexicon is None and texts and _mostly_digits(texts[0][0]):
        number = read_digits(ink, digit_classifier(), best)
        if not number.problem and number.confidence > 0.5:
            return replace(number, digits=())
    readings, matches = [], []
    for text, probability in texts[:best]:
        try:
            cut = segment(replace(ink, text=text, char=None))
        except InkError:
            continue  # far more strokes than this reading has letters
        assert cut.ink.char is not None
        readings.append(Reading(text, probability, cut.ink.char))
        matches.append(cut.matches)
    problem = "the ink does not look like " + ("any entry of the lexicon" if lexicon else "writing")
    return Recognition.of(ink, readings, problem="" if matches and matches[0] else problem)


def _mostly_digits(text: str) -> bool:
    """Whether the digit reader, which is the better at numbers, should have a look."""
    return any(c.isdigit() for c in text) and 3 * sum(c.isalpha() and c not in "oOlI" for c in text) <= len(text)


def _page(ink: Ink, lines: list[Ints], read: list[Recognition], best: int) -> Recognition:
    """The lines' readings together, with a line feed between them."""
    owners = np.repeat(np.arange(ink.stroke_count), np.diff(ink.bounds))
    kept = [(np.isin(owners, strokes), line) for strokes, line in zip(lines, read, strict=True) if line.readings]
    choices: list[tuple[float, tuple[Reading, ...]]] = [(1.0, ())]
    for _, line in kept:
        choices = [(p * new.probability, (*old, new)) for (p, old), new in product(choices, line.readings)]
        choices = sorted(choices, key=lambda choice: -choice[0])[:best]
    readings = []
    for probability, parts in choices if kept else []:
        char, start = np.full(len(ink.xy), -1, np.int32), 0
        for (points, _), part in zip(kept, parts, strict=True):
            char[points], start = np.where(part.char < 0, -1, part.char + start), start + len(part.text) + 1
        readings.append(Reading("\n".join(part.text for part in parts), probability, char))
    starts = np.cumsum([0, *(len(line.text) + 1 for _, line in kept)]).tolist()
    digits = [
        Digit(at + d.position, d.probabilities)
        for at, (_, line) in zip(starts, kept, strict=False)
        for d in line.digits
    ]
    problems = (f"line {number}: {line.problem}" for number, line in enumerate(read, 1) if line.problem)
    return Recognition.of(ink, readings, tuple(digits), next(problems, ""))
