"""Words: how well they are read, and how fast.

With --unipen, also on the UNIPEN writers that training leaves out.
With --table, also Table 1 of Wang et al.: it trains a one-level and a two-level model by the same
short recipe, which takes about twenty minutes.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import string
import sys
import time
from dataclasses import replace

import numpy as np
from reading_data import DATA, corpus, hands, lexicon_with

from ownhand.corpus import Sample
from ownhand.errors import OwnhandError
from ownhand.formats import read_inks
from ownhand.ink import Ink
from ownhand.ink.geometry import moves
from ownhand.perception import Lexicon, recognize
from ownhand.perception.language import english
from ownhand.perception.models import character_classifier
from ownhand.perception.search import Beam
from ownhand.perception.words import read_words
from ownhand.segmentation import segment
from ownhand.segmentation.model import LetterModels, bundled_models
from ownhand.segmentation.training import Recipe, train_letter_models


def report(name: str, inks: list[Ink], **options: object) -> None:
    recognize(inks[0], **options)
    start = time.process_time()
    read = [recognize(ink, best=5, **options) for ink in inks]
    each = (time.process_time() - start) / len(inks)
    texts = [(ink.text, [reading.text for reading in one.readings]) for ink, one in zip(inks, read, strict=True)]
    exact = np.mean([truth in found[:1] for truth, found in texts])
    first, five = (np.mean([truth.lower() in map(str.lower, found[:n]) for truth, found in texts]) for n in (1, 5))
    confidence = np.mean([one.confidence for one in read])
    print(f"  {name:<44}{len(inks):6}{exact:8.1%}{first:10.1%}{five:9.1%}{confidence:12.1%}{1000 * each:8.1f}")


def best(ink: Ink, lexicon: Lexicon, models: LetterModels, beam: Beam | None = None) -> str:
    return next((text for text, _ in read_words(ink, lexicon, models, beam)), "")


def boundaries_found(truth: Ink, text: str, models: LetterModels) -> list[bool]:
    """For each pair of letters in one stroke: is the cut between them on their ligature, within 15% of a letter?"""
    try:
        cut = segment(replace(truth, text=text, char=None), models).ink.char
    except OwnhandError:
        cut = np.full(len(truth.xy), -1)
    along = np.hypot(*moves(truth.xy, truth.bounds).T).cumsum()
    slack, found = 0.15 * along[-1] / len(truth.text), []
    for span in truth.spans:
        true, said, at = truth.char[span], cut[span], along[span]
        for letter in range(len(truth.text) - 1):
            if min(np.sum(true == letter), np.sum(true == letter + 1)) > 3:
                low, high = sorted([at[true == letter].max(), at[true == letter + 1].min()])
                cuts = ((at[1:] + at[:-1]) / 2)[(said[:-1] == letter) & (said[1:] == letter + 1)]
                found.append(bool(np.any((low - slack <= cuts) & (cuts <= high + slack))))
    return found


def small_letters(samples: list[Sample]) -> list[Ink]:
    return [s.ink for s in samples if s.held_out and s.ink.text in set(string.ascii_lowercase)][::2]


def networks_row(samples: list[Sample]) -> None:
    """What `recognize` uses for a character alone, told that it is a small letter."""
    letters, classifier = small_letters(samples), character_classifier()
    columns = [classifier.classes.index(letter) for letter in string.ascii_lowercase]
    read = classifier.log_probabilities([ink.paths for ink in letters])[:, columns].argmax(axis=1)
    right = [string.ascii_lowercase[i] == ink.text for i, ink in zip(read, letters, strict=True)]
    print(f"  {'character networks':<20}{np.mean(right):10.1%} ({len(right)})")


def table_row(name: str, models: LetterModels, samples: list[Sample]) -> None:
    letters = small_letters(samples)
    alphabet, one_word = Lexicon(list(string.ascii_lowercase)), Beam(word=-1e6)
    words, labelled = hands("test")[::2], list(read_inks(DATA / "boundaries.jsonl"))
    lexicon, names = lexicon_with(words), lexicon_with(labelled)
    rates = [
        [best(ink, alphabet, models, one_word) == ink.text for ink in letters],
        [best(ink, english(False), models).lower() == ink.text for ink in words],
        [best(ink, lexicon, models) == ink.text for ink in words],
        [found for ink in labelled for found in boundaries_found(ink, best(ink, names, models), models)],
        [found for ink in labelled for found in boundaries_found(ink, ink.text, models)],
    ]
    print(f"  {name:<20}" + "".join(f"{np.mean(rate):10.1%} ({len(rate)})" for rate in rates), flush=True)


def table(samples: list[Sample]) -> None:
    print("Table 1, on writers outside training: small letters alone; words by trigram; words by 10,000-word lexicon;")
    print("boundaries with no transcript; boundaries with the transcript")
    short = Recipe(letters_per_writer=1100, gaussian_examples=8_000, rounds=(1_500_000, 2_500_000))
    table_row("one-level", train_letter_models(samples, replace(short, allographs=(1, 1, 1))), samples)
    table_row("two-level", train_letter_models(samples, short), samples)
    table_row("two-level, bundled", bundled_models(), samples)
    networks_row(samples)


def held_out(samples: list[Sample]) -> None:
    held = [sample.ink for sample in samples if sample.held_out]
    words = [ink for ink in held if len(ink.text) > 1 and ink.text.isascii() and ink.text.isalpha()][::5]
    report("held-out UNIPEN words, 10,000-word lexicon", words, lexicon=lexicon_with(words))
    report("held-out UNIPEN words, default", words)
    report("held-out UNIPEN characters, of 94", [ink for ink in held if len(ink.text) == 1], mode="character")


def main() -> None:
    if not DATA.is_dir():
        sys.exit(print("skipped: needs real ink; set OWNHAND_DATA to its folder"))
    test = hands("test")
    print(f"  {'':<44}  inks   exact  any case   5 best  confidence  ms (5 best)")
    report("hands' test words, 10,000-word lexicon", test, lexicon=lexicon_with(test))
    report("hands' test words, default", test[::2])
    report("hands' test words, trigram alone", test[::3], mode="letters")
    if "--unipen" in sys.argv or "--table" in sys.argv:
        samples = corpus()
        held_out(samples)
        if "--table" in sys.argv:
            table(samples)


if __name__ == "__main__":
    main()
