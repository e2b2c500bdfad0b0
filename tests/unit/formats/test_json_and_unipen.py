import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ownhand import Ink, OwnhandError, Stroke
from ownhand.corpus import read_corpus
from ownhand.formats import inkjson, unipen

WORD = b'{"text": "hi", "strokes": [{"x": [0, 1], "y": [2, 3]}]}'
HEADER = b".COORD X Y\n.X_POINTS_PER_MM 10\n.Y_POINTS_PER_MM 20\n.POINTS_PER_SECOND 100\n"
PEN = b".PEN_DOWN\n0 0\n10 20\n20 40\n.PEN_UP\n.PEN_DOWN\n30 0\n40 0\n.PEN_UP\n5 5\n"

numbers = st.floats(-1e9, 1e9)
points = st.lists(st.tuples(numbers, numbers, numbers, st.floats(0, 1), st.just(-1)), min_size=1, max_size=5)
strokes = st.builds(lambda rows, kept: Stroke(*list(zip(*rows, strict=True))[:kept]), points, st.integers(2, 5))


@given(st.lists(strokes, max_size=4), st.text())
def test_json_keeps_every_value(strokes, text):
    ink = Ink.from_strokes(strokes, text)
    for again in inkjson.read(inkjson.dumps(ink) + b"\n" + inkjson.dumps(ink)):
        assert again.text == text
        for name in ("xy", "bounds", "t", "p", "char"):
            np.testing.assert_equal(getattr(again, name), getattr(ink, name))


@pytest.mark.parametrize(
    ("stroke", "cause"),
    [
        (b'{"x": [0, 1], "y": [2]}', "stroke 1: x has 2 values but y has 1"),
        (b'{"x": [0, NaN], "y": [2, 3]}', "NaN"),
        (b'{"x": [0, null], "y": [2, 3]}', "x is NaN or null at point 2"),
        (b'{"x": ["a"], "y": [2]}', "x must be a list of numbers"),
        (b'{"x": [0], "y": [2], "p": [7]}', "between 0 and 1"),
        (b'{"x": [0], "y": [2], "char": [2]}', "index in the text"),
        (b'{"x": [0', "not JSON"),
    ],
)
def test_a_bad_line_is_named_and_the_next_is_read(stroke, cause):
    first, bad, last = inkjson.read(b"\n".join([WORD, b'{"text": "hi", "strokes": [%s]}' % stroke, WORD]))
    assert first.text == last.text == "hi"
    assert str(bad).startswith("line 2: ")
    assert cause in str(bad)


def test_unipen_gives_millimetres_with_y_down_and_skips_empty_components():
    whole, part = unipen.read(HEADER + b'.SEGMENT WORD 0-2 OK "it"\n.SEGMENT WORD 0:1-1:0 ? "\\""\n' + PEN)
    assert whole.xy.tolist() == [[0, 0], [1, -1], [2, -2], [3, 0], [4, 0]]
    assert (whole.bounds.tolist(), whole.t[:3].tolist()) == ([0, 3, 5], [0, 10, 20])
    assert (part.text, part.xy.tolist()) == ('"', [[1, -1], [2, -2], [3, 0]])


def test_a_corpus_follows_includes_but_not_out_of_its_folder(tmp_path):
    for folder in ("include", "data"):
        (tmp_path / "corpus" / folder).mkdir(parents=True)
    (tmp_path / "corpus/include/pen.dat").write_bytes(HEADER + PEN)
    (tmp_path / "outside.dat").write_bytes(HEADER + PEN)
    (tmp_path / "corpus/data/a.dat").write_bytes(b'.INCLUDE pen.dat\n.SEGMENT WORD 0-1 OK "in"\n')
    (tmp_path / "corpus/data/b.dat").write_bytes(b'.INCLUDE ../../outside.dat\n.SEGMENT WORD 0-1 OK "out"\n')
    assert [sample.ink.text for sample in read_corpus(tmp_path / "corpus")] == ["in"]


def test_a_file_that_includes_itself_is_refused(tmp_path):
    (tmp_path / "a.dat").write_bytes(b".INCLUDE a.dat\n")
    with pytest.raises(OwnhandError, match="includes more than"):
        list(unipen.read(b".INCLUDE a.dat\n", tmp_path))
