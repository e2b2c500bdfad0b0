import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ownhand.errors import TextError
from ownhand.layout.merge import fill, merge

TEMPLATE = "Dear {first name},\n{{Gift}}"


@pytest.mark.parametrize(
    "table",
    [
        'First name,Gift\nZoë,"tea, green"\nAl,1;2\n',
        '\ufeffFirst name;Gift\r\nZoë;tea, green\r\n;\r\n\r\nAl;"1;2"\r\n;\r\n',
        'sep=;\nFirst name;Gift;;\nZoë;tea, green;;\nAl;"1;2";;',
        "Gift\tAge\tFIRST_NAME\rtea, green\t3\tZoë\r1;2\t\tAl",
        'Guests 2027,\n\n"First name", Gift\n Zoë , "tea, green"\nAl,1;2',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(table):
    assert [letter.text for letter in fill(TEMPLATE, table)] == ["Dear Zoë,\ntea, green", "Dear Al,\n1;2"]


cells = st.text('ab ,;\t"\n{}|\\', min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_cell_reaches_the_note_as_it_is(rows, delimiter):
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter).writerows([("x", "y"), *rows])
    assert [letter.text for letter in fill("{x}={y}", table.getvalue())] == ["=".join(row) for row in rows]


@pytest.mark.parametrize("table", ['name\n"Lee, Al"\nBo', "name\nLee, Al\nBo"])
def test_one_column_may_hold_commas(table):
    assert [letter.text for letter in fill("{name}", table)] == ["Lee, Al", "Bo"]


def test_fallbacks_optional_lines_and_plain_braces():
    (letter,) = fill("\\{{name|friend}\\}\n{flat|}\n\n{town}", "name,flat,town\n,,Hull")
    assert letter.text == "{friend}\n\nHull"


@pytest.mark.parametrize(
    ("template", "table", "cause"),
    [
        ("{nmae}", "name;town\na;b", "no column 'nmae'; its headings are 'name', 'town'"),
        ("{a}", "a,b\n1,2\n\n,2", "row 4: 'a' is empty"),
        ("{b}", "a,b\n1", "row 2: 'b' is empty"),
        ("{a}", "a,b\n1,2,3", "row 2: it has more cells"),
        ("{a}", 'a,b\n1,2\n1,"2', "row 3: the CSV is malformed or cut off"),
        ("{a}", "a,b\n1,#REF!\n#N/A,2", "row 3: 'a' is #N/A"),
        ("{a}", "a,A\n1,2", "two columns"),
        ("{a}", "a\n\n", "no rows"),
        ("{a}", "", "empty"),
        ("{a", "a\n1", "brace"),
    ],
)
def test_a_note_that_would_be_wrong_is_an_error(template, table, cause):
    with pytest.raises(TextError, match=cause):
        fill(template, table)


def test_equal_rows_are_written_differently_but_repeatably():
    letters = fill("Thanks, {a}", "a\nAl\nAl")
    once, again = ([note.pages[0].xy.tobytes() for note in merge(letters, seed=1)] for _ in range(2))
    assert once == again and once[0] != once[1]


def test_an_unwritable_last_row_stops_the_merge_before_its_first_note():
    with pytest.raises(TextError, match=r"row 3: .*李"):
        next(merge(fill("{a}", "a\nAl\n李")))
