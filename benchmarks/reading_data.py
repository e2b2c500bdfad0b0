"""The real ink that the reading benchmarks and tests use."""

import lzma
import os
import re
import tarfile
import tempfile
from pathlib import Path

from ownhand.corpus import HELD_OUT_SHARE, Sample, read_corpus
from ownhand.formats import read_inks, unipen
from ownhand.ink import Ink
from ownhand.perception import Lexicon
from ownhand.perception.language import english_words

DATA = Path(os.environ.get("OWNHAND_DATA", Path(__file__).parents[2] / "shared" / "data"))


def pendigits(part: str) -> list[Sample]:
    """The "tra" or the "tes" file. A digit's comment gives its writer, who is never one of the held-out."""
    data = lzma.decompress((DATA / "pendigits" / f"pendigits-orig.{part}.xz").read_bytes())
    writers = re.findall(rb"\.COMMENT +\d+ +(\d+)", data)
    return [Sample(ink, int(w) * HELD_OUT_SHARE + 1) for ink, w in zip(unipen.read(data), writers, strict=True)]


def corpus(*categories: str) -> list[Sample]:
    """UNIPEN's categories, such as "1a" for digits and "7" for words; with none, all of it."""
    wanted = ["include/", *(f"data/{name}/" for name in categories)] if categories else [""]
    with tempfile.TemporaryDirectory() as folder, tarfile.open(DATA / "unipen-train.tar.xz", "r|xz") as archive:
        for member in archive:
            if any(part in member.name for part in wanted):
                archive.extract(member, folder, filter="data")
        return read_corpus(Path(folder))


def hands(part: str) -> list[Ink]:
    """The "enrol" or the "test" words of all twelve."""
    return [ink for path in sorted(DATA.glob(f"hands/*/{part}.jsonl")) for ink in read_inks(path)]


def lexicon_with(inks: list[Ink], size: int = 10_000) -> Lexicon:
    """The inks' words, made up to `size` with the commonest others. All are equally likely."""
    words = [ink.text for ink in inks] + [word for band in english_words() for word in band]
    return Lexicon(list({word.lower().replace("'", ""): None for word in words})[:size])
