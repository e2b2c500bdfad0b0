"""The writer-independent letter models: allographs, their states, and the network that scores frames."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ownhand.arrays import Floats, Ints
from ownhand.bundle import load_arrays, model_path, save_arrays
from ownhand.network import Network
from ownhand.segmentation.decoder import FIRST_LETTER_STATE, IMPOSSIBLE, Topology, build_levels
from ownhand.segmentation.features import wide_features
from ownhand.segmentation.frames import lifts
from ownhand.segmentation.transcript import Transcript

FILE, VERSION = "segmenter.npz", 1
PRIOR_WEIGHT = 0.6
"""How far the network's posteriors are divided by the states' frequencies to make likelihoods."""
FLOOR = -14.0
"""The least log-posterior of a frame, so that one blot cannot outweigh a letter."""


class Alignment(NamedTuple):
    score: float
    allographs: Ints
    """For each level; -1 where the character has no body stroke."""
    spans: Ints
    """(levels, 2): frames `start:stop`."""


@dataclass(frozen=True)
class LetterModels:
    """With one allograph for each character, this is the paper's one-level model."""

    topology: Topology
    travel: Floats
    """X-heights that the pen travels in each character of `ALPHABET`."""
    network: Network
    log_prior: Floats
    """(states,)."""

    def log_posteriors(self, table: Floats) -> Floats:
        """(frames, states)."""
        return self.network.log_probabilities(wide_features(table))

    def scores(self, log_posteriors: Floats, table: Floats) -> Floats:
        """Scaled log-likelihoods, as the decoder takes them."""
        scores = np.maximum(log_posteriors, FLOOR)
        scores -= PRIOR_WEIGHT * self.log_prior
        return only_lifts_between(scores, table)

    def save(self, path: Path) -> None:
        arrays = {"travel": self.travel, "log_prior": self.log_prior, **self.topology._asdict()}
        save_arrays(path, VERSION, arrays | self.network.to_arrays())

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = load_arrays(path, VERSION)
        topology = Topology(*(arrays[name] for name in Topology._fields))
        return cls(topology, arrays["travel"], Network.from_arrays(arrays), arrays["log_prior"])


@cache
def bundled_models() -> LetterModels:
    return LetterModels.load(model_path(FILE))


def only_lifts_between(scores: Floats, table: Floats) -> Floats:
    """Forbid the states between letters wherever the pen is down."""
    scores[~lifts(table), :FIRST_LETTER_STATE] = IMPOSSIBLE
    return scores


def align(scores: Floats, topology: Topology, transcript: Transcript, travel: Floats) -> Alignment:
    """Decode, pruning each level to the frames near where its share of the pen's travel puts it."""
    frames = len(scores)
    lengths = travel[transcript.characters] + 1.0
    ends = np.cumsum(lengths) * (frames / lengths.sum())
    slack = 60 + 4 * np.sqrt(frames)
    windows = np.column_stack([np.concatenate([[0], ends[:-1]]) - slack, ends + slack]).clip(0, frames)
    levels = (transcript.characters, transcript.spaced, transcript.omission, windows.astype(np.int64))
    return Alignment(*build_levels(scores, topology, *levels))
