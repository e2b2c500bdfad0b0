"""The paper's digit model: one ergodic hidden Markov model for each digit, over its global codes."""

import logging
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from ownhand.arrays import Floats, Ints
from ownhand.perception.codes import Code

STATES = 9
"""As in the paper: one for each code but Ain, which digits lack."""
_LONGEST = 12
_PSEUDO_COUNT = 0.05
"""Added to every count, so that no sequence is impossible."""


class CodeModels(NamedTuple):
    """The first axis of each is the digit."""

    start: Floats
    transitions: Floats
    emissions: Floats
    lengths: Floats
    """The probability of each number of codes, the last standing for all greater ones."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Self:
        return cls(*(arrays[name] for name in cls._fields))

    @classmethod
    def train(cls, sequences: Sequence[Sequence[Ints]], rounds: int = 40) -> Self:
        """Baum-Welch on each digit's sequences, starting from states that each favour their own code."""
        from hmmlearn.hmm import CategoricalHMM

        # hmmlearn watches the likelihood alone, and warns whenever the pseudo-counts lower it a little.
        logging.getLogger("hmmlearn").setLevel(logging.ERROR)
        fitted = []
        for digit, own in enumerate(sequences):
            priors = {f"{name}_prior": 1 + _PSEUDO_COUNT for name in ("startprob", "transmat", "emissionprob")}
            model = CategoricalHMM(
                STATES, n_features=len(Code), n_iter=rounds, init_params="", implementation="scaling", **priors
            )
            rng = np.random.default_rng(digit)
            model.startprob_ = np.full(STATES, 1 / STATES)
            model.transmat_ = rng.dirichlet(np.full(STATES, 5.0), STATES)
            model.emissionprob_ = 0.5 * np.eye(STATES, len(Code)) + 0.5 / len(Code)
            model.fit(np.concatenate(own)[:, None], [len(sequence) for sequence in own])
            lengths = np.bincount([min(len(sequence), _LONGEST) for sequence in own], minlength=_LONGEST + 1) + 1
            fitted.append((model.startprob_, model.transmat_, model.emissionprob_, lengths / lengths.sum()))
        return cls(*map(np.array, zip(*fitted, strict=True)))

    def log_likelihoods(self, sequence: Ints) -> Floats:
        """log P(O | λ) for each digit, by the forward algorithm: hmmlearn takes a second to import."""
        belief, total = self.start, np.zeros(len(self.start))
        for code in sequence:
            belief = belief * self.emissions[:, :, code]
            mass = belief.sum(axis=1, keepdims=True)
            total += np.log(mass[:, 0])
            belief = ((belief / mass)[:, None] @ self.transitions)[:, 0]
        return total

    def probabilities(self, sequence: Ints) -> Floats:
        """Of each digit. An HMM cannot tell that a 9 is unfinished after its occlusion, so the length counts too."""
        scores = self.log_likelihoods(sequence) + np.log(self.lengths[:, min(len(sequence), _LONGEST)])
        return np.exp(scores - np.logaddexp.reduce(scores))
