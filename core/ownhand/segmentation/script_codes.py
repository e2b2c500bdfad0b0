"""Script codes, their similarity, and allographs as clusters of them (Wang et al. §2.2.2)."""

import math
from collections.abc import Sequence

import numpy as np

from ownhand.arrays import Floats, Ints, kernel

SYMBOLS = ("X+", "X-", "Y+", "Y-", "⊗", "→", "↗", "↑", "↖", "←", "↙", "↓", "↘")
"""Y+ is a top and Y- a bottom."""
CROSSING, FIRST_DIRECTION = 4, 5
PROMINENCE = 0.12
"""X-heights that the pen must turn back for an extremum to count."""
SMOOTHING = 0.25
"""Added to every count: the paper's divergence of raw counts is infinite for nearly any two codes."""
WEIGHTS = (1.0, 1.0, 0.004)
"""λ1, λ2 and λ3 of eq. 2."""


@kernel
def script_code(path: Floats) -> Ints:
    """Key points of a path in x-heights, with the direction between each two, as indices in `SYMBOLS`."""
    n = len(path)
    keys = np.zeros((n, FIRST_DIRECTION), np.bool_)
    for axis in range(2):
        high = low = heading = 0
        for i in range(n):
            high = i if path[i, axis] > path[high, axis] else high
            low = i if path[i, axis] < path[low, axis] else low
            if heading >= 0 and path[high, axis] - path[i, axis] > PROMINENCE:
                keys[high, 3 if axis else 0] = heading != 0
                heading, low = -1, i
            elif heading <= 0 and path[i, axis] - path[low, axis] > PROMINENCE:
                keys[low, 2 if axis else 1] = heading != 0
                heading, high = 1, i
    for i in range(n - 1):
        ax, ay = path[i + 1, 0] - path[i, 0], path[i + 1, 1] - path[i, 1]
        for j in range(i + 3, n - 1):
            bx, by = path[j + 1, 0] - path[j, 0], path[j + 1, 1] - path[j, 1]
            cx, cy = path[j, 0] - path[i, 0], path[j, 1] - path[i, 1]
            area = ax * by - ay * bx
            if area != 0 and 0 <= (cx * by - cy * bx) / area < 1 and 0 <= (cx * ay - cy * ax) / area < 1:
                keys[i, CROSSING] = keys[j, CROSSING] = True
    code = np.empty(6 * n, np.int64)
    size = last = 0
    for i in range(1, n):
        for symbol in range(FIRST_DIRECTION + 1):
            if (i == n - 1) if symbol == FIRST_DIRECTION else keys[i, symbol]:
                if i > last:
                    angle = math.atan2(path[last, 1] - path[i, 1], path[i, 0] - path[last, 0])
                    code[size] = FIRST_DIRECTION + round(angle / (math.pi / 4)) % 8
                    size, last = size + 1, i
                if symbol < FIRST_DIRECTION:
                    code[size] = symbol
                    size += 1
    return code[:size]


def similarity(these: Sequence[Ints], those: Sequence[Ints]) -> Floats:
    """Wang et al. eq. 2 for every pair: 1 for equal codes, falling towards 0."""
    (p, p_length), (q, q_length) = _chains(these), _chains(those)
    weights = np.repeat([WEIGHTS[0], WEIGHTS[1] / len(SYMBOLS)], [len(SYMBOLS), len(SYMBOLS) ** 2]) / 2
    log_p, log_q = weights * np.log(p), weights * np.log(q)
    # KL(p, q) + KL(q, p) is the sum of (p - q)(log p - log q), which multiplies out to matrix products.
    divergence = (p * log_p).sum(1)[:, None] + (q * log_q).sum(1) - p @ log_q.T - log_p @ q.T
    return np.exp(-divergence - WEIGHTS[2] * (p_length[:, None] - q_length) ** 2)


def cluster(codes: Sequence[Ints], count: int, rng: np.random.Generator, pool: int = 500) -> Ints:
    """Each code's allograph, numbered from 0: kernel k-means on a pool of them, with similarity as the kernel."""
    chosen = rng.permutation(len(codes))[:pool]
    alike = similarity(codes, [codes[i] for i in chosen])
    within = alike[chosen]
    best, best_fit = np.zeros(len(codes), np.int64), -np.inf
    for _ in range(8):
        groups = within[:, rng.permutation(len(chosen))[:count]].argmax(axis=1)
        for _ in range(15):
            members = np.equal.outer(groups, np.unique(groups)).astype(float)
            members /= members.sum(axis=0)
            tightness = np.einsum("ik,ik->k", members, within @ members)
            fit = 2 * within @ members - tightness
            groups = fit.argmax(axis=1)
        if fit.max(axis=1).sum() > best_fit:
            best, best_fit = (2 * alike @ members - tightness).argmax(axis=1), fit.max(axis=1).sum()
    return np.unique(best, return_inverse=True)[1]


def _chains(codes: Sequence[Ints]) -> tuple[Floats, Floats]:
    """Each code as a Markov chain, its state distribution then its transition rows; and its length."""
    size = len(SYMBOLS)
    counts = np.full((len(codes), size, size), SMOOTHING / size)
    for matrix, code in zip(counts, codes, strict=True):
        # Closing the code into a cycle makes its symbols' frequencies the chain's stationary distribution.
        np.add.at(matrix, (code, np.roll(code, -1)), 1)
    visits = counts.sum(axis=2)
    rows = (counts / visits[:, :, None]).reshape(len(codes), -1)
    return np.hstack([visits / visits.sum(1, keepdims=True), rows]), np.array([len(c) for c in codes], float)
