"""Segmentation of one word or line, stage by stage."""

import unicodedata
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ownhand.arrays import Floats, Ints, kernel
from ownhand.errors import InkError
from ownhand.ink import Ink
from ownhand.segmentation.decoder import IMPOSSIBLE
from ownhand.segmentation.frames import Frames, Outline, frames, outline
from ownhand.segmentation.ligatures import settle_cuts
from ownhand.segmentation.model import LetterModels, align, bundled_models
from ownhand.segmentation.ownership import give_late_strokes
from ownhand.segmentation.result import Segmented
from ownhand.segmentation.transcript import Transcript, parse_transcript

SURE = 0.3
"""If every letter has this confidence, no other choice of late strokes is tried."""
SET_ASIDE_COST = 0.6
"""What a frame that is set aside counts against a reading, as a well-read one does."""
LEAST_CONFIDENCE = 1e-4
STROKES_PER_CHARACTER = 12
"""More is scribble or the wrong transcript, and would take time out of proportion."""


class _Reading(NamedTuple):
    misfit: float
    frames: Frames
    spans: Ints
    confidence: Floats


def segment(ink: Ink, models: LetterModels | None = None) -> Segmented:
    """The same ink with `char` filled in, and a confidence for each letter.

    Ink that does not say its transcript is still cut as well as can be; `matches` tells.
    """
    models = models or bundled_models()
    transcript = parse_transcript(ink.text)
    if ink.stroke_count > STROKES_PER_CHARACTER * (len(transcript.characters) + 3):
        raise InkError(f"{ink.stroke_count} strokes are too many for a transcript of length {len(ink.text)}")
    shape = outline(ink, models.travel[transcript.characters].sum())
    reading = _best_reading(shape, transcript, models)

    owners, edges = _owners(shape, reading, transcript)
    give_late_strokes(shape, reading.frames.kinds, owners, [_composed(ink.text, i) for i in transcript.positions])
    char = _spread(edges, shape.bounds, transcript.positions[owners], ink.bounds)

    letters = np.ones(len(ink.text), np.float32)
    marks_only = (reading.spans[:, 0] == reading.spans[:, 1]) & (np.bincount(owners, minlength=len(reading.spans)) > 0)
    np.minimum.at(letters, transcript.positions, np.where(marks_only, SURE, reading.confidence).clip(LEAST_CONFIDENCE))
    return Segmented(replace(ink, char=char), letters)


def _best_reading(shape: Outline, transcript: Transcript, models: LetterModels) -> _Reading:
    readings: list[_Reading] = []
    for eagerness in (1, 2, 0):
        view = frames(shape, eagerness)
        if not any(np.array_equal(view.kinds, other.frames.kinds) for other in readings):
            readings.append(_read(shape, view, transcript, models))
        if readings[0].confidence.min() >= SURE:
            break
    return min(readings, key=lambda reading: reading.misfit)


def _read(shape: Outline, view: Frames, transcript: Transcript, models: LetterModels) -> _Reading:
    posteriors = models.log_posteriors(view.table)
    scores = models.scores(posteriors, view.table)
    found = align(scores, models.topology, transcript, models.travel)
    if found.score < IMPOSSIBLE / 2:
        raise InkError("the ink cannot be fitted to its transcript")
    states = models.topology.first_state[models.topology.first_allograph]
    confidence = _confidence(posteriors, states, transcript.characters, found.spans)
    set_aside = len(shape.points) - np.count_nonzero(view.point >= 0)
    misfit = scores.max(axis=1).sum() - found.score + SET_ASIDE_COST * set_aside
    return _Reading(misfit, view, found.spans, confidence)


@kernel
def _confidence(log_posteriors: Floats, first_state: Ints, characters: Ints, spans: Ints) -> Floats:
    """The network's mean belief, over each letter's frames, that they are that character's."""
    confidence = np.zeros(len(characters))
    for level in range(len(characters)):
        for t in range(spans[level, 0], spans[level, 1]):
            for state in range(first_state[characters[level]], first_state[characters[level] + 1]):
                confidence[level] += np.exp(log_posteriors[t, state]) / (spans[level, 1] - spans[level, 0])
    return confidence


def _owners(shape: Outline, reading: _Reading, transcript: Transcript) -> tuple[Ints, Floats]:
    """The level of each point of the outline (-1 on late strokes), and the ink's index at which each point ends."""
    point = reading.frames.point
    cuts = np.maximum.accumulate(settle_cuts(reading.frames.table, reading.spans, transcript.characters))
    owners, share = np.full(len(shape.points), -1), np.full(len(shape.points), 0.5)
    owners[point[point >= 0]] = np.searchsorted(cuts, np.flatnonzero(point >= 0))
    before = point[cuts.astype(np.int64)]
    share[before[before >= 0]] = cuts[before >= 0] % 1
    source = shape.points[:, 2]
    return owners, source + share * np.diff(source, append=source[-1])


@kernel
def _spread(edges: Floats, bounds: Ints, labels: Ints, ink_bounds: Ints) -> Ints:
    """For each of the ink's points, the label of the outline's point that covers it."""
    char = np.empty(ink_bounds[-1], np.int32)
    for s in range(len(bounds) - 1):
        k = bounds[s]
        for i in range(ink_bounds[s], ink_bounds[s + 1]):
            while k + 1 < bounds[s + 1] and edges[k] < i:
                k += 1
            char[i] = labels[k]
    return char


def _composed(text: str, position: int) -> str:
    """The character there, with the accent that follows it in decomposed text."""
    return unicodedata.normalize("NFC", text[position : position + 2])[0]
