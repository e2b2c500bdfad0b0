"""Digits: how well they are read, redrawn and generated, and how fast.

With --unipen, also on the UNIPEN corpus, which takes a minute more to load.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import string
import sys
import time
from collections.abc import Callable, Iterable

import numpy as np
from reading_data import DATA, corpus, pendigits
from scipy.ndimage import gaussian_filter
from sklearn.svm import SVC

from ownhand.corpus import Sample
from ownhand.ink import Ink
from ownhand.perception import analyze, generate_digits, recognize
from ownhand.perception.classifier import train_digits
from ownhand.perception.digits import read_digits
from ownhand.perception.sequences import CodeModels
from ownhand.perception.structure import decompose


def report(name: str, read: Callable[[Ink], object], inks: list[Ink]) -> None:
    read(inks[0])
    start = time.process_time()
    right = sum(str(read(ink)) == ink.text for ink in inks)
    rate = len(inks) / (time.process_time() - start)
    print(f"  {name:<58}{right / len(inks):8.2%}  {len(inks) - right:5} wrong of {len(inks):5}  {rate:7,.0f}/s")


def bundled(ink: Ink) -> str:
    return recognize(ink, "digits").text


def reading(train: list[Ink], test: list[Ink]) -> None:
    print("Trained on pendigits' training writers, tested on its test writers")
    codes = CodeModels.train([[decompose(ink).sequence for ink in train if ink.text == d] for d in string.digits])
    report("codes alone, as in the paper", lambda ink: codes.log_likelihoods(decompose(ink).sequence).argmax(), test)
    report("codes and their number", lambda ink: codes.probabilities(decompose(ink).sequence).argmax(), test)
    classifier = train_digits(train, 1_000_000)
    report(
        "default, told that it is one digit", lambda i: classifier.log_probabilities([i.paths])[0, :10].argmax(), test
    )
    report("default, free to read a number or to refuse", lambda ink: read_digits(ink, classifier, 1).text, test)

    print("The bundled model")
    report("pendigits' test writers", bundled, test)
    report("  their ones with an upstroke", bundled, [i for i in test if i.text == "1" and has_upstroke(i)])
    report("  their sevens with a bar", bundled, [i for i in test if i.text == "7" and i.stroke_count > 1])


def other_tablets(samples: list[Sample]) -> None:
    others = [s.ink for s in samples if s.held_out and len(s.ink.text) == 1]
    numbers = [s.ink for s in samples if len(s.ink.text) > 1 and s.ink.text.isdigit()]
    report("UNIPEN's held-out writers, on other tablets", bundled, [ink for ink in others if ink.text.isdigit()])
    report(
        "UNIPEN's numbers (mostly by training writers), spaces aside", lambda i: bundled(i).replace(" ", ""), numbers
    )
    letters = [ink for ink in others if ink.text.isalpha() and ink.text not in "OoIlSsZzgqb"]
    refused = np.mean([bool(recognize(ink, "digits").problem) for ink in letters])
    print(f"  held-out letters refused, but for O o I l S s Z z g q b: {refused:.1%} of {len(letters)}")


def has_upstroke(ink: Ink) -> bool:
    y = ink.paths[0][:, 1]
    return bool(y[0] - y.min() > 0.2 * np.ptp(ink.xy[:, 1]))


def redrawing(test: list[Ink]) -> None:
    print(
        "Similarity (eq. 4) on pendigits' test writers\n  digit  B-spline  Bézier  Beta-elliptic  speed dB  compression"
    )
    analyze(test[0])
    start = time.process_time()
    for digit in string.digits:
        found = [analyze(ink) for ink in test if ink.text == digit]
        rows = [
            (*(c.similarity for c in a.curves), a.reconstruction_similarity, a.velocity_snr, a.curves[0].compression)
            for a in found
        ]
        print("  {:>5}{:10.3f}{:8.3f}{:15.3f}{:10.1f}{:13.1f}".format(digit, *np.mean(rows, axis=0)))
    print(f"  {len(test) / (time.process_time() - start):,.0f} analyses a second")


def pixels(inks: Iterable[Ink]) -> np.ndarray:
    """Blurred 20 by 20 pictures: the judge sees no stroke, code or feature of Ownhand's."""
    rows = []
    for ink in inks:
        along = np.linspace(0, 1, 12)[:, None, None]
        dots = np.concatenate([path[:1] for path in ink.paths] + [
            (path[:-1] + along * np.diff(path, axis=0)).reshape(-1, 2) for path in ink.paths
        ])  # fmt: skip
        cells = (
            (dots - (dots.min(axis=0) + dots.max(axis=0)) / 2) / (np.ptp(dots, axis=0).max() or 1) * 33 + 20
        ).astype(int)
        picture = np.zeros((40, 40))
        picture[cells[:, 1], cells[:, 0]] = 1
        rows.append(gaussian_filter(picture, 2.0)[::2, ::2].ravel())
    return np.sqrt(rows)


def generating(real: dict[str, list[Ink]], test: list[Ink]) -> None:
    next(generate_digits(1))
    start = time.process_time()
    made = {curve: [one.ink for one in generate_digits(2000, 1, curve=curve)] for curve in ("bspline", "bezier")}
    print(f"Generated digits ({4000 / (time.process_time() - start):,.0f} a second), read by an SVM on pixels")
    for name, inks in real.items():
        judge = SVC(C=10).fit(pixels(inks), [ink.text for ink in inks])
        cases = made | {"real test digits": test}
        scores = [f"{case} {judge.score(pixels(own), [ink.text for ink in own]):.1%}" for case, own in cases.items()]
        print(f"  trained on {name}: {', '.join(scores)}")


def main() -> None:
    if not DATA.is_dir():
        sys.exit(print("skipped: needs real ink; set OWNHAND_DATA to its folder"))
    train, test = ([sample.ink for sample in pendigits(part)] for part in ("tra", "tes"))
    reading(train, test)
    judges = {"pendigits": train}
    if "--unipen" in sys.argv:
        samples = corpus("1a", "1b", "1c", "7")
        other_tablets(samples)
        judges["pendigits and UNIPEN"] = train[::2] + [s.ink for s in samples if s.ink.text in set(string.digits)][::3]
    redrawing(test)
    generating(judges, test)


if __name__ == "__main__":
    main()
