"""The speed that Ownhand is compared with: the handwriting network of Graves (2013), on one core.

Three LSTM layers of 400 units take 25 pen steps for each character. Weights are random, and
attention and sampling are left out, so no real implementation on this core is faster.
"""

import time

import numpy as np
from threadpoolctl import threadpool_limits

UNITS = 400
PEN_AND_WINDOW = 76
STEPS_PER_CHARACTER = 25


def rnn_chars_per_second(characters: int = 40) -> float:
    """For one line at a time."""
    rng = np.random.default_rng(1)
    widths = [PEN_AND_WINDOW + UNITS * min(depth + 1, 2) for depth in range(3)]
    layers = [0.03 * rng.standard_normal((width, 4 * UNITS), np.float32) for width in widths]
    pen = rng.standard_normal(PEN_AND_WINDOW, np.float32)
    outputs, memories = np.zeros((3, UNITS), np.float32), np.zeros((3, UNITS), np.float32)
    with threadpool_limits(1):
        began = time.process_time()
        for _ in range(characters * STEPS_PER_CHARACTER):
            for depth, layer in enumerate(layers):
                seen = np.concatenate([pen, outputs[max(depth - 1, 0) : depth + 1].ravel()])
                forget, admit, emit, fresh = np.tanh(seen @ layer).reshape(4, UNITS)
                memories[depth] = (1 + forget) / 2 * memories[depth] + (1 + admit) / 2 * fresh
                outputs[depth] = (1 + emit) / 2 * np.tanh(memories[depth])
        return characters / (time.process_time() - began)


if __name__ == "__main__":
    print(f"RNN baseline: {rnn_chars_per_second():.0f} characters a second")
