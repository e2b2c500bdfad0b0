import numpy as np
import pytest

from ownhand.segmentation import segment
from ownhand.style import builtin_names, load_style
from ownhand.synthesis import write
from ownhand_client.inks import from_message, to_message
from ownhand_services.training.enrolment.prompts import PROMPTS
from ownhand_services.training.enrolment.rows import in_one_row

TEXT = "We hope to see you in June."
X_HEIGHT = 3


def test_no_prompt_on_one_row_is_taken_for_two():
    names = builtin_names()
    for number, prompt in enumerate(PROMPTS):
        assert in_one_row(to_message(write(prompt, load_style(names[number % len(names)])))) is None


@pytest.mark.parametrize(
    ("words", "indent"), [(["you"], 0), (["June."], 0), (["to", "in"], 0), (["June."], None)], ids=str
)
def test_later_rows_go_back_on_the_line(words, indent):
    """With no indent, the word is squeezed in below the place where it would have been."""
    ink = write(TEXT)
    wrapped = to_message(ink)
    for word in words:
        later = [stroke for stroke in wrapped.strokes if max(stroke.char) >= TEXT.index(f" {word}")]
        back = 0 if indent is None else min(min(stroke.x) for stroke in later) - indent
        for stroke in later:
            stroke.x[:], stroke.y[:] = np.subtract(stroke.x, back), np.add(stroke.y, 4 * X_HEIGHT)
    joined = from_message(in_one_row(to_message(segment(from_message(wrapped)).ink)))
    across, down = np.abs(joined.xy - ink.xy).max(axis=0)
    assert across < 2 * X_HEIGHT and down < X_HEIGHT / 2
    np.testing.assert_allclose(joined.t, ink.t)


@pytest.mark.parametrize("char", [[-1, -1], [0, 0], [0, 1]])
def test_next_to_no_ink_is_one_row(char):
    dots = to_message(write("a"))
    dots.text = "ab"
    dots.ClearField("strokes")
    dots.strokes.add(x=[1, 1], y=[2, 2], char=char)
    assert in_one_row(dots) is None
