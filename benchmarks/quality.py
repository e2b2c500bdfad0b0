"""Likeness, legibility and segmentation, against real ink."""

import argparse
import sys
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from reading_data import DATA
from scoring import HAS_OCR, boundary_scores, judge, misread, spaces_tidied, told_apart, traits, variety
from sklearn.pipeline import Pipeline

from ownhand import Ink, Style, learn, load_style, read_inks, segment, write_many
from ownhand.arrays import Floats
from ownhand.style import builtin_names


@dataclass(frozen=True)
class Person:
    enrolment: list[Ink]
    words: list[Ink]
    traits: Floats


@cache
def people() -> list[Person]:
    pairs = [
        [list(read_inks(folder / f"{part}.jsonl")) for part in ("enrol", "test")]
        for folder in sorted((DATA / "hands").iterdir())
    ]
    return [Person(enrolment, words, np.array([traits(ink) for ink in words])) for enrolment, words in pairs]


@cache
def whose_hand() -> Pipeline:
    rows = [(traits(ink), number) for number, person in enumerate(people()) for ink in person.enrolment]
    return judge().fit(*zip(*rows, strict=True))


def error_rate(inks: list[Ink]) -> float:
    return float(np.divide(*misread(inks).sum(axis=0)))


def likeness(styles: list[Style], seeds: tuple[int, ...] = (1,), ocr: bool = HAS_OCR) -> dict[str, float]:
    """Means over the hands and the seeds; `cer` and `variety` are of the first seed."""
    rows = []
    for number, (person, style) in enumerate(zip(people(), styles, strict=True)):
        texts = [ink.text for ink in person.words]
        takes = [list(write_many(texts, style, seed)) for seed in seeds]
        made = [np.array([traits(ink) for ink in take]) for take in takes]
        rows.append(
            {
                "told_apart": np.mean([told_apart(person.traits, take) for take in made]),
                "identified": np.mean(whose_hand().predict(np.vstack(made)) == number),
                "variety": np.mean(list(map(variety, takes[0], write_many(texts, style, seeds[0] + 1)))),
                "cer": error_rate(takes[0]) if ocr else np.nan,
            }
        )
    means = {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}
    return means | {"worst_told_apart": max(row["told_apart"] for row in rows)}


def own_words() -> dict[str, float]:
    return {
        "identified": np.mean([whose_hand().predict(person.traits) == n for n, person in enumerate(people())]),
        "cer": np.mean([error_rate(person.words) for person in people()]) if HAS_OCR else np.nan,
    }


def boundaries() -> dict[str, float]:
    scores = [
        boundary_scores(ink, segment(replace(ink, char=None)).ink) for ink in read_inks(DATA / "boundaries.jsonl")
    ]
    found, overlaps = (np.concatenate(column).mean() for column in zip(*scores, strict=True))
    return {"found": found, "letter_iou": overlaps}


def lines(name: str) -> dict[str, float]:
    texts = (DATA / f"{name}.txt").read_text("utf-8").splitlines()
    inks = [ink for seed, style in enumerate(builtin_names(), 1) for ink in write_many(texts, load_style(style), seed)]
    edits, lengths = misread(inks, spaces_tidied).T
    return {"cer": edits.sum() / lengths.sum(), "garbled": np.mean(edits > lengths / 4)}


def show(title: str, figures: dict[str, float]) -> None:
    print(f"{title:<44}", *(f"{name} {value:.4f} " for name, value in figures.items() if value == value), flush=True)


def need_data() -> None:
    if not (DATA / "hands").is_dir():
        print("skipped: set OWNHAND_DATA to a folder of real ink")
        sys.exit()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1, help="average likeness over this many")
    seeds = tuple(range(1, parser.parse_args().seeds + 1))
    need_data()
    show("Boundaries", boundaries())
    show("The people's own words", own_words())
    for words in (200, 30):
        show(f"Learned from {words} words", likeness([learn(p.enrolment[:words]).style for p in people()], seeds))
    if HAS_OCR:
        for name in ("sentences", "numbers"):
            show(f"Built-in styles, {name}", lines(name))
    else:
        print("cer is skipped: it needs rapidocr, onnxruntime and rapidfuzz")
