"""Read a word or a line with the segmenter's letter models.

The models expect writing of a known size, which the segmenter takes from the transcript. Here the
size is guessed, the best reading corrects it, and ink that stays doubtful is tried at other sizes.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ownhand.errors import LimitError
from ownhand.ink import Ink
from ownhand.perception.language import Lexicon
from ownhand.perception.search import Beam, Word, search
from ownhand.perception.sizing import guess_travel
from ownhand.segmentation.frames import frames, outline
from ownhand.segmentation.model import LetterModels
from ownhand.segmentation.transcript import MAX_CHARACTERS, parse_transcript

OTHER_SIZES = (0.75, 1.33)
SAME_SIZE = 0.06
"""Two sizes nearer than this, as a log ratio, are not both tried."""
TEMPERATURE = 7.0
"""Scores are divided by this to make probabilities that are right as often as they say."""
FIT_WEIGHT = 6.0
"""How strongly a size at which the ink fits better outvotes the others."""
SURE = 0.97
MAX_TRAVEL = 2_000
"""X-heights in one line: about 350 letters."""
_CANDIDATES = 20


class _Attempt(NamedTuple):
    fit: float
    """The best reading's score for each frame, against the best that any states could do."""
    chances: dict[str, float]
    """Of each reading, best first."""


def read_words(ink: Ink, lexicon: Lexicon, models: LetterModels, beam: Beam | None = None) -> list[tuple[str, float]]:
    """What the ink may say, best first, with probabilities. Empty if nothing fits."""
    guess = guess_travel(ink)
    if guess > MAX_TRAVEL:
        raise LimitError("a line of the ink is too long to read: the limit is about 350 letters")
    attempts: dict[float, _Attempt] = {}

    def attempt(travel: float) -> None:
        if all(abs(np.log(travel / tried)) > SAME_SIZE for tried in attempts):
            attempts[travel] = _attempt(ink, travel, lexicon, models, beam or Beam())

    def correct() -> None:
        """Try the size that the best reading implies."""
        best = max(attempts.values(), key=lambda tried: tried.fit)
        if best.chances:
            implied = models.travel[parse_transcript(next(iter(best.chances))).characters].sum()
            attempt(float(np.clip(implied, guess / 3, guess * 3)))

    attempt(guess)
    correct()
    if not (votes := _vote(list(attempts.values()))) or votes[0][1] < SURE:
        for ratio in OTHER_SIZES:
            attempt(guess * ratio)
        correct()
    return _vote(list(attempts.values()))


def _attempt(ink: Ink, travel: float, lexicon: Lexicon, models: LetterModels, beam: Beam) -> _Attempt:
    table = frames(outline(ink, travel)).table
    scores = models.scores(models.log_posteriors(table), table)
    found = search(scores, models.topology, lexicon.grammar, beam)
    if not found.words:  # The beam held no whole entry at the end.
        found = search(scores, models.topology, lexicon.grammar, beam._replace(width=4 * beam.width))
    lines = [(1.0, "")] if found.words else []
    for rivals in found.words:
        choices = _spellings(rivals, lexicon)
        lines = [(p * q, f"{line} {word}") for p, line in lines for word, q in choices]
        lines = sorted(lines, key=lambda pair: -pair[0])[:_CANDIDATES]
    chances = {line[1:]: p for p, line in lines if len(line) <= MAX_CHARACTERS}
    return _Attempt((found.score - scores.max(axis=1).sum()) / len(scores) if chances else -np.inf, chances)


def _spellings(rivals: list[Word], lexicon: Lexicon) -> list[tuple[str, float]]:
    chances: dict[str, float] = {}
    for text, score in rivals:
        chances.setdefault(lexicon.spell(text), float(np.exp(score / TEMPERATURE)))
    total = sum(chances.values())
    return [(text, chance / total) for text, chance in chances.items()]


def _vote(attempts: list[_Attempt]) -> list[tuple[str, float]]:
    attempts = [attempt for attempt in attempts if attempt.chances]
    fits = FIT_WEIGHT * np.array([attempt.fit for attempt in attempts])
    votes: Counter[str] = Counter()
    for attempt, weight in zip(attempts, np.exp(fits - np.logaddexp.reduce(fits)).tolist(), strict=True):
        votes.update({text: weight * chance for text, chance in attempt.chances.items()})
    return list(votes.most_common())
