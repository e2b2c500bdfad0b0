"""Learning from a whole page and its transcript, against learning from the same words one by one."""

import time

import numpy as np
from made_pages import Habits, make_page, placed_rightly
from motion import x_height
from quality import likeness, need_data, people, show

from ownhand.formats import encode, parse
from ownhand.ink import Ink
from ownhand.layout import split_lines
from ownhand.style import learn

PAGES = {
    "plain": Habits(),
    "tight lines and gaps": Habits(pitch=2.8, gap=1.0),
    "tilted 9°, lines fanning": Habits(tilt=-9, fan=0.01),
    "words off their line": Habits(pitch=5.5, hanging=True),
    "dots last, 8% rewritten": Habits(pitch=3.5, late_marks=True, rewritten=0.08),
    "5% crossed out": Habits(crossed_out=0.05),
}


def main() -> None:
    need_data()
    hands = [person.enrolment for person in people()]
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

    show("Learned from the words", likeness([learn(words).style for words in hands]))
    pages = [make_page(words, size, Habits())[0] for words, size in zip(hands, sizes, strict=True)]
    for format in ("inkml", "xopp"):
        saved = [next(parse(encode(Ink(page.xy, page.bounds), format))) for page in pages]
        styles = [learn(split_lines(page, text)).style for page, text in zip(saved, texts, strict=True)]
        show(f"Learned from a page of them, as {format}", likeness(styles))


if __name__ == "__main__":
    main()
