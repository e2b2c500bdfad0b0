"""Which lines does an enrolment keep? Real words are set in lines, rightly and wrongly, and sent to a real system."""

import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from made_pages import Habits, make_page
from motion import x_height
from quality import need_data, people

sys.path.insert(0, str(Path(__file__).parents[1]))

from ownhand.ink import Ink
from ownhand.v1.enrolment_pb2 import CreateEnrolmentRequest, FinishLineRequest
from ownhand.v1.enrolment_pb2_grpc import EnrolmentServiceStub
from ownhand_client.inks import from_message, to_message
from tests.e2e.harness import running_system

WORDS, LINES = 5, 10
"""In a line, and for each hand."""


def attempts(words: list[Ink], others: list[Ink], size: float) -> dict[str, Ink]:
    def line(some: list[Ink], width: float = np.inf) -> Ink:
        ink, _ = make_page(some, size, Habits(width=width))
        return replace(ink, t=None, text=" ".join(word.text for word in words))

    right = line(words)
    return {
        "right": right,
        "right, in two rows": line(words, 0.75 * np.ptp(right.xy[:, 0]) / size),
        "last word missing": line(words[:-1]),
        "one wrong word": line([*words[:2], others[0], *words[3:]]),
        "another line": line(others),
    }


def main() -> None:
    need_data()
    kept, strays = defaultdict(list), []
    with tempfile.TemporaryDirectory() as folder, running_system(folder) as system:
        stub = system.client().stub(EnrolmentServiceStub)
        # A writer for each kind, so that every attempt is a first one.
        writers = defaultdict(lambda: stub.CreateEnrolment(CreateEnrolmentRequest(consent={"statement": "Yes."})).name)
        for number, person in enumerate(people()):
            size = float(np.median([x_height(word) for word in person.words]))
            groups = [person.words[at : at + WORDS] for at in range(0, WORDS * LINES, WORDS)]
            for at, words in enumerate(groups):
                inks = attempts(words, groups[at - 1], size)
                for kind, ink in inks.items():
                    line = stub.FinishLine(FinishLineRequest(name=writers[number, kind], ink=to_message(ink)))
                    kept[kind].append(bool(line.sample))
                    if line.sample and kind == "right, in two rows":
                        strays.append(np.abs(from_message(line.ink).xy - inks["right"].xy)[:, 1].max() / size)
    for kind, answers in kept.items():
        print(f"{kind:<20} {sum(answers):>3} of {len(answers)} kept")
    print(f"two rows joined to within half an x-height: {sum(stray < 0.5 for stray in strays)} of {len(strays)}")


if __name__ == "__main__":
    main()
