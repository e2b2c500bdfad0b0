"""One table of inks, run through every format."""

from pathlib import PurePath

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ownhand.errors import InkError, OwnhandError
from ownhand.formats import OUTPUTS, encode, output_for, parse, read_inks, stream
from ownhand.ink import Ink, Stroke
from ownhand.layout import Document

TURNS = np.linspace(0, 3000, 50_000)
INKS = {
    "empty": Ink.from_strokes([]),
    "one point": Ink.from_strokes([Stroke([1], [2], [0], [0.5])], "."),
    "a pen at rest": Ink.from_strokes([Stroke([1, 1, 1], [2, 2, 2], [5, 5, 5], [0, 0, 0])]),
    "some strokes timed": Ink.from_strokes([Stroke([0, 4], [0, 3], [0, 9], [0.1, 1]), Stroke([1, 5], [4, 0])], "x"),
    "far away": Ink.from_strokes([Stroke([1e12, 2e12], [-1e12, 1e12], [1.7e12, 1.7e12 + 9])]),
    "markup": Ink.from_strokes([Stroke([0, 1], [0, 5])], "</title><b>&amp; ]]> é\n)"),
    "long": Ink.from_strokes([Stroke(TURNS / 30 + np.cos(TURNS), 2 * np.sin(TURNS))]),
}


@pytest.mark.parametrize("format", OUTPUTS)
@pytest.mark.parametrize("name", INKS)
def test_any_ink_goes_into_any_format_alone_or_with_another(name, format):
    for sources in ([INKS[name]], [INKS[name], INKS["some strokes timed"]]):
        data = b"".join(stream(sources, format))
        if format in ("json", "jsonl", "inkml", "xopp"):
            assert sum(ink.stroke_count for ink in parse(data)) == sum(ink.stroke_count for ink in sources)
        elif format in ("png", "pdf"):
            assert data[1:4] == format.upper().encode()
        else:
            assert data and b"null" not in data and b"nan" not in data


@pytest.mark.parametrize("format", ["jsonl", "inkml"])
def test_inks_come_back_as_they_were(format):
    for before, after in zip(INKS.values(), parse(b"".join(stream(INKS.values(), format))), strict=True):
        assert (after.text, after.bounds.tolist()) == (before.text, before.bounds.tolist())
        for column in ("xy", "t", "p"):
            if getattr(before, column) is None:
                assert getattr(after, column) is None
            else:
                np.testing.assert_allclose(getattr(after, column), getattr(before, column), atol=1e-4)


def test_a_notebook_keeps_shape_and_pressure():
    ink = Ink.from_strokes([Stroke([0, 4, 9], [0, 3, 1], p=[0.2, 0.8, 0.8])])
    (after,) = parse(encode(ink, "xopp"))
    np.testing.assert_allclose(after.xy - after.xy[0], ink.xy, atol=1e-3)
    np.testing.assert_allclose(after.p, ink.p, atol=1e-2)


def test_several_inks_in_one_json_ink_lie_apart_and_keep_their_characters():
    word = Ink.from_strokes([Stroke([0, 1], [0, 5], [0, 9], char=[0, 1])], "ab")
    (ink,) = parse(b"".join(stream([word, word], "json")))
    assert [ink.text[i] for i in ink.char] == list("abab")
    assert ink.xy[2, 1] > ink.xy[1, 1] and (np.diff(ink.t) > 0).all()


@pytest.mark.parametrize(
    ("name", "format"), [("a.svg", "svg"), ("a.ink.svg", "svg-ink"), ("A.B.PDF", "pdf"), ("a.nc", "gcode")]
)
def test_the_extension_chooses_the_format(name, format):
    assert output_for(PurePath(name)).name == format


@pytest.mark.parametrize(("data", "cause"), [(b"", "empty"), (b"\n ", "empty"), (b"\x89PNG\r\n", "not ink JSON")])
def test_what_is_not_ink_is_refused_under_its_name(tmp_path, data, cause):
    (tmp_path / "a.json").write_bytes(data)
    with pytest.raises(InkError, match=rf"a\.json: .*{cause}"):
        list(read_inks(tmp_path / "a.json"))


@given(st.sampled_from(["json", "inkml", "xopp"]), st.integers(0, 600), st.integers(0, 9), st.binary(max_size=3))
def test_a_damaged_file_gives_ink_or_one_line(format, at, lost, added):
    data = encode(INKS["some strokes timed"], format)
    at %= len(data)
    try:
        results = list(parse(data[:at] + added + data[at + lost :]))
    except OwnhandError as error:
        results = [error]
    for result in results:
        assert np.isfinite(result.xy).all() if isinstance(result, Ink) else "\n" not in str(result)


@pytest.mark.parametrize(
    ("name", "strokes"),
    {
        "inkml/ink1.xml": 13,
        "inkml/ink2.xml": 7,
        "inkml/onenote_multiple_contexts.xml": 555,
        "inkml/onenote_web.xml": 6,
        "inkml/word_output.xml": 1,
        "inkml/bool_trace.xml": 1,
        "inkml/crohme.inkml": 9,
        "inkml/mathwriting.inkml": 16,
        "xournalpp/strokes.xopp": 12 - 4 - 1,  # highlighters and an eraser
        "xournalpp/suite.xopp": 7 - 2,
        "xournalpp/stroke_line_return.xoj": 1,
        "xournalpp/layers.xopp": 0,
        "remarkable/Lines_v2.rm": 10,
        "remarkable/Normal_A_stroke_2_layers_v3.3.2.rm": 9,
    }.items(),
)
def test_files_from_real_programs(data, name, strokes):
    assert [ink.stroke_count for ink in read_inks(data / "formats" / name)] == [strokes]


def test_a_damaged_first_line_spoils_only_itself():
    bad, good = parse(b"1, 2]}]}\n" + encode(INKS["one point"], "jsonl"))
    assert str(bad).startswith("line 1: ") and good.text == "."


@pytest.mark.parametrize("format", ["xopp", "json"])
def test_a_saved_page_is_drawn_where_it_was_on_its_paper(format):
    page = Document((Ink.from_strokes([Stroke([20, 190], [100, 100])]),), 210.0, 297.0)
    (ink,) = parse(encode(page, format))
    assert encode(ink, "svg") == encode(page, "svg")


def test_ink_past_the_edge_of_its_paper_gets_a_sheet_that_holds_it():
    (ink,) = parse(encode(Document((Ink.from_strokes([Stroke([20, 190], [10, 10])]),), 100, 100), "xopp"))
    assert b'width="176.0mm"' in encode(ink, "svg")


@pytest.mark.parametrize("text", [b"", b'"text": "", ', b'"text": null, '])
def test_characters_are_dropped_with_their_text(text):
    (ink,) = parse(b'{%b"strokes": [{"x": [1, 2], "y": [3, 4], "char": [0, 1]}]}' % text)
    assert ink.char.tolist() == [-1, -1] and ink.xy.tolist() == [[1, 3], [2, 4]]
