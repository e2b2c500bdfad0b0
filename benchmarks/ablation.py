"""What each step of the method contributes: the hands' scores with that one step turned off.

Only the first row is measured unless steps are named, or --all is given, which takes a quarter of an hour.
"""

import argparse
from contextlib import ExitStack
from dataclasses import replace
from typing import Any
from unittest.mock import patch

import numpy as np
from quality import likeness, need_data, people, show

from ownhand import learn, segment
from ownhand.style import learner, quality
from ownhand.synthesis import writer

SEEDS = (1, 2, 3)
Change = tuple[object, str, Any]


def costs(**values: float) -> Change:
    return writer, "COSTS", writer.COSTS._replace(**values)


def freedom(**values: float) -> Change:
    return writer, "FREEDOM", writer.FREEDOM._replace(**values)


def without_habits(*names: str) -> Change:
    manner = writer._manner
    return writer, "_manner", lambda habits, controls: manner(replace(habits, **dict.fromkeys(names, 0.0)), controls)


STEPS: dict[str, list[Change]] = {
    "nothing": [],
    "joins and lifts as written": [costs(other_edge=0.0, other_join=0.0)],
    "neighbours as written": [costs(other_neighbour=0.0)],
    "pairs written together": [
        (writer, "prepared", lambda style, prepared=writer.prepared: _unchained(prepared(style)))
    ],
    "matching tail to head": [costs(height=0.0, angle=0.0)],
    "room between joined letters": [freedom(clearance=-9.0)],
    "odd samples disfavoured": [costs(oddness=0.0), (quality, "DROPPED", 0.0)],
    "closing joins as arcs": [freedom(most_energy=-1.0)],
    "conditional sampling": [freedom(rounds=1)],
    "shape models": [freedom(shape=0.0, rounds=1), (learner, "PULL", learner.PULL._replace(shape=0.0))],
    "each pair's usual gap": [costs(spacing=0.0), freedom(pair_pull=0.0)],
    "letter-to-letter variation": [freedom(bend=0.0, swell=0.0, stray=0.0)],
    "word-to-word variation": [without_habits("slant_spread", "slope_spread", "stretch_spread")],
}


def _unchained(prepared: Any) -> Any:
    prepared[0].facts["chain"] = np.int32(-9)
    return prepared


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="*", help=", ".join(STEPS))
    parser.add_argument("--all", action="store_true")
    arguments = parser.parse_args()
    need_data()
    enrolments = [[segment(ink) for ink in person.enrolment] for person in people()]
    forget_manners = writer._manner.cache_clear
    for name in STEPS if arguments.all else arguments.steps or ["nothing"]:
        forget_manners()
        with ExitStack() as stack:
            for change in STEPS[name]:
                stack.enter_context(patch.object(*change))
            show(f"Without {name}", likeness([learn(words).style for words in enrolments], SEEDS))
