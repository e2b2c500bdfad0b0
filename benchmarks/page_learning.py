"""Learning from a whole page and its transcript, against learning from the same words one by one."""

import os
import sys
import time
from pathlib import Path

import numpy as np
from made_pages import Habits, make_page, placed_rightly
from motion import x_height

from ownhand.formats import encode, parse, read_inks
from ownhand.ink import Ink
from ownhand.layout import split_lines
from ownhand.style import learn

HANDS = Path(os.environ.get("OWNHAND_DATA", Path(__file__).parents[2] / "shared" / "data")) / "hands"
PAGES = {
    "plain": Habits(),
    "tight lines and gaps": Habits(pitch=2.8, gap=1.0),
    "tilted 9°, lines fanning": Habits(tilt=-9, fan=0.01),
    "dots last, 8% rewritten": Habits(pitch=3.5, late_marks=True, rewritten=0.08),
    "5% crossed out": Habits(crossed_out=0.05),
}


def main() -> None:
    if not HANDS.is_dir():
        print("page_learning: skipped; set OWNHAND_DATA to the folder of real ink", file=sys.stderr)
        return
    hands = [[ink for ink in read_inks(path) if isinstance(ink, Ink)] for path in sorted(HANDS.glob("*/enrol.jsonl"))]
    sizes = [float(np.median([x_height(word) for word in words])) for words in hands]
    texts = [" ".join(word.text for word in words) for words in hands]
    print(
        f"Words given whole to the right line, from a transcript with no line breaks; {len(hands)} hands: mean, worst"
    )
    for name, habits in PAGES.items():
        shares, taken = [], 0.0
        for words, size, text in zip(hands, sizes, texts, strict=True):
            page, _ = make_page(words, size, habits)
            began = time.process_time()
            lines = split_lines(page, text)
            taken += time.process_time() - began
            shares.append(placed_rightly(lines, page, words))
        print(f"  {name:<27}{np.mean(shares):.3f} {min(shares):.3f} {1000 * taken / len(hands):4.0f} ms a page")

    used: dict[str, list[int]] = {"words": [], "inkml": [], "xopp": []}
    for words, size, text in list(zip(hands, sizes, texts, strict=True))[2::4]:
        used["words"].append(learn(words).report.words_used)
        page = make_page(words, size, Habits())[0]
        for format in ("inkml", "xopp"):
            (saved,) = parse(encode(Ink(page.xy, page.bounds), format))
            assert isinstance(saved, Ink)
            used[format].append(learn(split_lines(saved, text)).report.words_used)
    print("Words that `learn` used, of 200: " + "; ".join(f"from {k} {np.mean(v):.1f}" for k, v in used.items()))


if __name__ == "__main__":
    main()
