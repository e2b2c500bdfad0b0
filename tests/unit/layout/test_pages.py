import unicodedata
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ownhand.errors import LimitError, OwnhandError, TextError
from ownhand.layout import Page, compose, default_page
from ownhand.layout.page import ALIGNS, VALIGNS
from ownhand.synthesis import write
from ownhand.synthesis.controls import Controls

PROSE = "We walked along the river until the light failed, and nobody spoke of going home just yet. " * 3


def ink_of(page, word):
    """The points of the first such word."""
    start = page.text.index(word)
    return page.xy[(page.char >= start) & (page.char < start + len(word))]


def lines_of(page):
    """Each line's points, told apart by the pen's way back."""
    return np.split(page.xy, np.flatnonzero(np.diff(page.xy[:, 0]) < -40) + 1)


@cache
def prose(**settings):
    return compose(PROSE, page=Page(**settings)).pages[0]


texts = st.lists(
    st.sampled_from(
        ["a", "Jiffy,", "well-known", "pneumonoultramicroscopic", "e\u0301", "10\xa0kg", *"  \n\t\f", "\r\n"]
    ),
    min_size=1,
    max_size=40,
).map(" ".join)
pages = st.builds(
    Page,
    width=st.floats(40, 200),
    height=st.none() | st.floats(50, 200),
    margins=st.sampled_from([(), (0,), (2, 9), (1, 2, 3, 4)]),
    align=st.sampled_from(ALIGNS),
    valign=st.sampled_from(VALIGNS),
    line_spacing=st.floats(0.5, 3),
    line_height=st.none() | st.floats(4, 12),
    fit=st.booleans(),
    wrap=st.booleans(),
)


@given(texts.filter(str.strip), pages, st.integers(0, 9))
def test_text_stays_in_its_box_and_none_is_lost(text, page, seed):
    try:
        document = compose(text, seed=seed, page=page)
    except TextError as error:
        assert (page.fit or not page.wrap) and "does not fit" in str(error)
        return
    left, top, width, height = page.box
    (unwrapped,) = compose(text, seed=seed).pages
    assert "".join(sheet.text for sheet in document.pages) == text
    assert set(unwrapped.char) - {-1} == {i for i, c in enumerate(text) if not c.isspace() and c != "\u0301"}
    assert sorted(sheet.text[i] for sheet in document.pages for i in sheet.char if i >= 0) == sorted(
        text[i] for i in unwrapped.char if i >= 0
    )
    assert len(document.pages) == 1 or not page.fit
    for sheet in document.pages:
        assert (sheet.xy >= np.array([left, top]) - 1e-3).all()
        assert (sheet.xy <= np.array([left + width, min(top + height, document.height)]) + 1e-3).all()
        assert sheet.t[0] == 0 and (np.diff(sheet.t) >= 0).all()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " \t\n") + " ",
        lambda text: text + "\n \n\n",
        lambda text: unicodedata.normalize("NFD", text),
    ],
    ids=["crlf", "spaces at line ends", "blank lines at the end", "decomposed"],
)
@pytest.mark.parametrize("page", [None, Page(70, align="justify")])
def test_what_cannot_be_seen_in_a_text_does_not_change_its_ink(saved, page):
    text = "Dear Suë Mélö-Goçsâbé,\n\n  thank you for the café-crème\nZoë"
    (clean,), (other,) = (compose(each, page=page).pages for each in (text, saved(text)))
    assert other.text == saved(text) and np.array_equal(other.xy, clean.xy)


def test_with_no_page_a_line_is_what_write_gives_on_a_sheet_that_fits():
    document, line = compose("hello there", seed=4), write("hello there", seed=4)
    (page,) = document.pages
    np.testing.assert_allclose(page.xy - page.xy[0], line.xy - line.xy[0], atol=2e-3)
    np.testing.assert_allclose(
        [*page.xy.min(axis=0), *page.xy.max(axis=0)], [3, 3, document.width - 3, document.height - 3], atol=0.02
    )


@pytest.mark.parametrize(
    ("align", "edge", "place"),
    [("left", np.min, 20), ("right", np.max, 190), ("center", lambda x: (x.min() + x.max()) / 2, 105)],
)
def test_lines_keep_to_their_edge(align, edge, place):
    lines = lines_of(prose(align=align))
    assert len(lines) > 3
    assert [edge(line[:, 0]) for line in lines] == pytest.approx([place] * len(lines), abs=1.5)


def test_justified_lines_reach_both_edges_but_the_last_does_not():
    *full, last = lines_of(prose(align="justify"))
    assert [np.ptp(line[:, 0]) for line in full] == pytest.approx([169.3] * len(full), abs=0.1)
    assert np.ptp(last[:, 0]) == pytest.approx(np.ptp(lines_of(prose())[-1][:, 0]), abs=0.01)


def test_lines_with_no_descenders_still_leave_room_for_them():
    (page,) = compose("HILL\nHILL").pages
    first, second = (page.xy[(page.char < 4) == upper, 1] for upper in (True, False))
    assert second.min() - first.max() > 0.7 * Controls().x_height


def test_vertical_alignment():
    middle, bottom = (prose(valign=valign).xy[:, 1] for valign in ("middle", "bottom"))
    assert (middle.min() + middle.max()) / 2 == pytest.approx(297 / 2, abs=1)
    assert bottom.max() == pytest.approx(277, abs=0.5)


def test_on_ruled_paper_baselines_lie_on_the_rules():
    lift = prose(line_height=9).xy[:, 1] - write(PROSE.rstrip()).xy[:, 1] - 20
    assert np.unique(lift.round(1)).tolist() == [9.0 * n for n in range(1, len(lines_of(prose())) + 1)]


def test_blank_lines_indents_and_form_feeds():
    first, second = compose("one\r\nnon\n\n\tnor\fend", page=Page(line_height=10)).pages
    one, non, nor = (ink_of(first, word) for word in ("one", "non", "nor"))
    assert [word[:, 1].max() for word in (one, non, nor)] == pytest.approx([30, 40, 60], abs=2)
    assert nor[:, 0].min() > one[:, 0].min() + 7
    assert second.text == "end"


def test_lines_break_at_a_hyphen_but_not_at_a_no_break_space():
    for joiner, apart in (("-", True), ("\xa0", False)):
        text = f"some common{joiner}reasons"
        (page,) = compose(text, page=Page(np.ptp(write(text).xy[:, 0]) - 3, margins=(0,))).pages
        assert (ink_of(page, "reasons")[:, 1].mean() - ink_of(page, "common")[:, 1].mean() > 5) == apart


def test_fitting_shrinks_no_more_than_it_must_and_never_enlarges():
    card = Page.named("index-card", fit=True)
    size = compose(PROSE * 2, page=card).x_height
    assert size < 3
    assert len(compose(PROSE * 2, controls=Controls(x_height=size * 1.05), page=Page.named("index-card")).pages) == 2
    assert compose("Hi", page=card).x_height == 3


def test_an_address_shrinks_instead_of_wrapping():
    document = compose(
        "Apartment 12, 1400 Northumberland Avenue\nLeeds", page=Page.named("c6", margins=(40,), wrap=False)
    )
    assert document.x_height < 3 and len(lines_of(document.pages[0])) == 2


@pytest.mark.parametrize(
    ("text", "page", "error", "cause"),
    [
        (" \n", None, TextError, "no text"),
        ("Mighty", Page(20, 6, (1,)), TextError, "too large for 18 by 4 mm"),
        (PROSE, Page(20, 10, fit=True), TextError, "does not fit"),
        ("a\f" * 1001, Page(), LimitError, "1,001 pages"),
        ("a" * 500_001, None, LimitError, "500,000"),
    ],
    ids=["blank", "large", "full", "pages", "characters"],
)
def test_what_cannot_be_set_is_an_error(text, page, error, cause):
    with pytest.raises(error, match=cause):
        compose(text, page=page)


def test_paper_by_name_or_size():
    assert Page.named("A5", landscape=True) == Page(210, 148)
    assert Page.named("90 x 50.5mm") == Page(90, 50.5)
    assert Page.named("120").height is None
    assert (default_page("a", "pdf"), default_page("a", "svg"), default_page(PROSE, "svg").height) == (
        Page(),
        None,
        None,
    )


@pytest.mark.parametrize(
    "settings",
    [{"width": float("nan")}, {"margins": (105,)}, {"margins": (1, 2, 3)}, {"margins": (-1,)}, {"align": "centre-ish"}],
)
def test_a_bad_page_is_refused(settings):
    with pytest.raises(OwnhandError):
        Page(**settings)
