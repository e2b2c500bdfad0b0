"""How well the delta log-normal model gives the speed of real pens, as a signal-to-noise ratio, and how fast."""

import sys
import tarfile
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
from reading_data import DATA
from scipy.optimize import least_squares
from scipy.signal import find_peaks

from ownhand.arrays import Floats
from ownhand.corpus import read_corpus
from ownhand.ink import Ink
from ownhand.motion import Motion, animate, fit_motion, signal_to_noise
from ownhand.motion.fitting import WINDOW_MS
from ownhand.motion.profile import log_normal
from ownhand.segmentation.frames import outline
from ownhand.segmentation.model import bundled_models
from ownhand.segmentation.transcript import parse_transcript

CORPUS = DATA / "unipen-train.tar.xz"


def writers() -> list[list[Ink]]:
    """Timed words from every twelfth file of the corpus's words."""
    with tempfile.TemporaryDirectory() as folder, tarfile.open(CORPUS, "r|xz") as archive:
        for number, member in enumerate(archive):
            if "include/" in member.name or ("data/7/" in member.name and number % 12 == 0):
                archive.extract(member, folder, filter="data")
        samples = read_corpus(Path(folder))
    words = defaultdict(list)
    for ink, writer in samples:
        if ink.t is not None and ink.text.isascii() and ink.text.isalpha():
            words[writer].append(ink)
    return [inks[:80] for inks in words.values() if len(inks) >= 40]


def x_height(ink: Ink) -> float:
    return outline(ink, bundled_models().travel[parse_transcript(ink.text).characters].sum()).x_height


def speeds(inks: list[Ink], step_ms: float) -> Iterator[Floats]:
    """Each stroke's speed at equal steps of time."""
    for ink in inks:
        assert ink.t is not None
        for span in ink.spans:
            along = np.append(0, np.cumsum(np.hypot(*np.diff(ink.xy[span], axis=0).T)))
            yield np.diff(np.interp(np.arange(ink.t[span][0], ink.t[span][-1], step_ms), ink.t[span], along))


def free_fit(inks: list[Ink]) -> float:
    """Decibels when each piece between two speed minima gets all seven parameters of eq. 11 to itself."""
    pieces = (
        speed[start : end + 1]
        for speed in speeds(inks, 10)
        if len(speed)
        for start, end in pairwise([0, *find_peaks(-speed, prominence=0.1 * speed.max())[0], len(speed) - 1])
        if end - start >= 10 and speed.any()
    )
    signal = noise = 0.0
    for piece in islice(pieces, 10):
        t, seen = np.linspace(0, 1, len(piece)), piece / piece.mean()

        def error(v: Floats, t: Floats = t, seen: Floats = seen) -> Floats:
            return v[1] * log_normal(t + v[0], v[2], v[3]) - v[4] * log_normal(t + v[0], v[5], v[6]) - seen

        limits = ([0.01, 0, -3, 0.05, 0, -3, 0.05], [3, 20, 2, 1, 20, 2, 1])
        fit = least_squares(error, [0.5, 1.2, 0, 0.25, 0.1, 0.3, 0.2], bounds=limits, max_nfev=30)
        signal, noise = signal + np.sum(piece**2), noise + np.sum((fit.fun * piece.mean()) ** 2)
    return float(10 * np.log10(signal / noise))


def main() -> None:
    if not CORPUS.exists():
        print("motion: skipped; set OWNHAND_DATA to the folder of real ink", file=sys.stderr)
        return
    rows, fitting = [], []
    hands = writers()
    for inks in hands:
        seen, unseen = inks[::2], inks[1::2]
        sizes = [x_height(ink) for ink in unseen]
        began = time.process_time()
        motion = fit_motion(seen, [x_height(ink) for ink in seen])
        fitting.append(time.process_time() - began)
        real = np.concatenate(
            [s / size for ink, size in zip(unseen, sizes, strict=True) for s in speeds([ink], WINDOW_MS)]
        )
        constant = 10 * np.log10(np.mean(real**2) / real.var())
        predicted = [signal_to_noise(unseen, sizes, each) for each in (motion, Motion())]
        rows.append([free_fit(unseen), *predicted, constant])
    print(f"Signal-to-noise ratio of pen speed, in dB, over {len(rows)} writers: median (10th to 90th percentile)")
    names = (
        "each piece fitted freely",
        "predicted from shape, own motion",
        "the same, population motion",
        "constant speed",
    )
    for name, (low, middle, high) in zip(names, np.nanpercentile(rows, [10, 50, 90], axis=0).T, strict=True):
        print(f"  {name:<34}{middle:5.1f} ({low:.1f} to {high:.1f})")
    words, motion = [ink for inks in hands for ink in inks], Motion()
    began = time.process_time()
    for ink in words:
        animate(ink, motion, 3)
    each = (time.process_time() - began) / sum(len(ink.xy) for ink in words)
    print(f"fitting a person: {1000 * np.median(fitting):.0f} ms; timing ink: {1e9 * each:.0f} ns a point")


if __name__ == "__main__":
    main()
