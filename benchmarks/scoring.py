"""The measures of ink quality. docs/benchmarks.md defines them. None of this is used by the product."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import find_spec

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from ownhand.arrays import Floats
from ownhand.ink import Ink

STEPS_PER_LETTER = 40
SLACK = 0.15
"""Of a letter's path: how far off its ligature a cut may be."""
HAS_OCR = all(find_spec(name) for name in ("rapidocr", "rapidfuzz", "onnxruntime"))


def _step_lengths(path: Floats) -> Floats:
    return np.hypot(*np.diff(path, axis=0, prepend=path[:1]).T)


def _evened(ink: Ink) -> list[Floats]:
    """Smoothed paths at steps of one, so that neither size nor sensor noise counts."""
    distances = [np.cumsum(_step_lengths(path)) for path in ink.paths]
    unit = sum(along[-1] for along in distances) / (STEPS_PER_LETTER * len(ink.text))
    paths = []
    for path, along in zip(ink.paths, distances, strict=True):
        even = np.interp(np.linspace(0, along[-1], round(along[-1] / unit) + 1), along, path @ [1, 1j]) / unit
        paths.append(gaussian_filter1d(np.column_stack([even.real, even.imag]), 1, axis=0, mode="nearest"))
    return paths


def traits(ink: Ink) -> Floats:
    """What marks a hand whatever it says: directions, bends in each direction, proportions and pen lifts."""
    paths, letters = _evened(ink), len(ink.text)
    headings = [np.angle(np.diff(path @ [1, 1j])) for path in paths if len(path) > 1]
    tables = [np.histogram(np.concatenate(headings), 24, (-np.pi, np.pi))[0]]
    for lag, bends in ((1, np.array([0.05, 0.15, 0.4, 1.2, 4])), (4, np.array([0.15, 0.5, 1.2, 2.2, 4]))):
        before, after = (np.concatenate([h[part] for h in headings]) for part in (slice(-lag), slice(lag, None)))
        bins = np.linspace(-np.pi, np.pi, 9), np.append(-bends[::-1], bends)
        tables.append(np.histogram2d(before, np.angle(np.exp(1j * (after - before))), bins)[0].ravel())
    points, dots = np.vstack(paths), sum(len(path) < 8 for path in paths)
    sizes = np.append((np.ptp(points, axis=0) + 1) / [letters, 1], points[:, 1].std() + 1)
    lifts = np.array([len(paths) - dots, dots]) / letters
    return np.concatenate([*(np.sqrt(table / max(table.sum(), 1)) for table in tables), np.log(sizes), lifts])


def judge() -> Pipeline:
    return make_pipeline(StandardScaler(), LogisticRegression(C=0.05, max_iter=2000))


def told_apart(real: Floats, made: Floats) -> float:
    """From the traits of the same words in the same order. A word's two writings stay in one fold."""
    words, is_made = np.tile(np.arange(len(real)), 2), np.repeat([False, True], len(real))
    guesses = cross_val_predict(judge(), np.vstack([real, made]), is_made, groups=words, cv=GroupKFold(5))
    return float(np.mean(guesses == is_made))


def variety(one: Ink, other: Ink) -> float:
    """In letter lengths, once the best affine map has laid one over the other."""
    fixed, moved = (points - points.mean(axis=0) for points in (np.vstack(_evened(ink)) for ink in (one, other)))
    moved, tree = moved * fixed.std(axis=0) / moved.std(axis=0), KDTree(fixed)
    for _ in range(10):
        design = np.column_stack([moved, np.ones(len(moved))])
        moved = design @ np.linalg.lstsq(design, fixed[tree.query(moved)[1]])[0]
    return float(tree.query(moved)[0].mean() + KDTree(moved).query(fixed)[0].mean()) / (2 * STEPS_PER_LETTER)


def boundary_scores(labelled: Ink, cut: Ink) -> tuple[list[bool], list[float]]:
    """Whether each boundary within a stroke was found, and each letter's overlap with its label."""
    true, said = labelled.char, cut.char
    lengths = np.concatenate([_step_lengths(path) for path in labelled.paths])
    along, weights = np.cumsum(lengths), (lengths + 1e-6) * (true >= 0)
    slack, letters, found = SLACK * along[-1] / len(labelled.text), np.unique(true[true >= 0]), []
    for span in labelled.spans:
        for letter in letters:
            ours, theirs = ([along[span][char[span] == k] for k in (letter, letter + 1)] for char in (said, true))
            if min(map(len, theirs)) > 3:
                low, high = sorted([theirs[0].max(), theirs[1].min()])
                place = (ours[0].max() + ours[1].min()) / 2 if all(map(len, ours)) else np.inf
                found.append(low - slack <= place <= high + slack)
    return found, [weights @ ((true == k) & (said == k)) / (weights @ ((true == k) | (said == k))) for k in letters]


def letters_only(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def spaces_tidied(text: str) -> str:
    return re.sub(r" ?([^\w ]) ?", r"\1", " ".join(text.split()))


def misread(inks: Sequence[Ink], tidy: Callable[[str], str] = letters_only) -> Floats:
    """(inks, 2): the edits from each text to what an image OCR reads, and the text's length."""
    from rapidfuzz.distance import Levenshtein

    return np.array([(Levenshtein.distance(tidy(ink.text), tidy(_read(ink))), len(tidy(ink.text))) for ink in inks])


@cache
def _ocr() -> Callable:
    from rapidocr import RapidOCR

    quiet = {"Global.log_level": "error", "Global.text_score": 0.0}
    return RapidOCR(params=quiet | {"EngineConfig.onnxruntime.intra_op_num_threads": 1})


def _read(ink: Ink) -> str:
    across, down = np.ptp(ink.xy, axis=0)
    scale, fine, radius = 48 / max(down, across / 40), 4, 4.4
    width = int(across * scale) + 16
    image = Image.new("RGB", (width * fine, 64 * fine), "white")
    pen = ImageDraw.Draw(image)
    for path in ink.paths:
        points = ((path - ink.xy.min(axis=0)) * scale + 8) * fine
        pen.line(points.ravel().tolist(), "black", round(2 * radius), "curve")
        for end in points[[0, -1]]:
            pen.ellipse([*(end - radius), *(end + radius)], "black")
    image = image.resize((width, 64), Image.LANCZOS).resize((max(width, 28 * len(ink.text)), 64), Image.LANCZOS)
    return " ".join(_ocr()(np.array(image), use_det=False, use_cls=False).txts or ())
