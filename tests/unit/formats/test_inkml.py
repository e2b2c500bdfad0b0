import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ownhand.errors import InkError, LimitError
from ownhand.formats import parse


def document(body):
    return f'<ink xmlns="http://www.w3.org/2003/InkML">{body}</ink>'.encode()


def read(body):
    return list(parse(document(body)))


def trace_format(*channels, attributes=""):
    return f"<traceFormat {attributes}>{''.join(f'<channel {channel}/>' for channel in channels)}</traceFormat>"


def test_differences_hold_for_a_channel_until_another_prefix():
    (ink,) = read("""<trace>10 100,'2'5,"1"-2,0 0,-3-1,!50 0,51 *</trace>""")
    assert ink.xy.tolist() == [[10, 100], [12, 105], [15, 108], [18, 111], [18, 113], [50, 115], [51, 117]]


@given(st.lists(st.tuples(st.integers(-9999, 9999), st.integers(-9999, 9999)), min_size=3, max_size=30))
def test_second_differences_decode_to_the_points_they_came_from(points):
    xy = np.array(points)
    rows = [xy[0], xy[1] - xy[0], *np.diff(xy, 2, axis=0)]
    marks = ["", "'", '"'] + [""] * len(rows)
    text = ",".join(f"{mark}{x}{mark or ' ' * int(y >= 0)}{y}" for mark, (x, y) in zip(marks, rows, strict=False))
    assert read(f"<trace>{text}</trace>")[0].xy.tolist() == xy.tolist()


def test_channel_order_units_and_orientation():
    channels = trace_format(
        'name="T" units="s"', 'name="F" max="200"', 'name="Y" units="in" orientation="-ve"', 'name="X" units="cm"'
    )
    (ink,) = read(f'{channels}<trace timeOffset="100">0 50 1 2, 0.5 200 2 #A</trace>')
    assert ink.xy.tolist() == [[20, -25.4], [100, -50.8]]
    assert ink.t.tolist() == [100, 600]
    assert ink.p.tolist() == [0.25, 1]


def test_each_axis_has_its_own_resolution():
    channels = trace_format('name="X" type="integer" units="in"', 'name="Y" type="integer" units="in"')
    steps = "".join(
        f'<channelProperty channel="{axis}" name="resolution" value="{value}" units="1/cm"/>'
        for axis, value in (("X", 100), ("Y", 50))
    )
    source = f"<inkSource>{channels}<channelProperties>{steps}</channelProperties></inkSource>"
    (ink,) = read(
        f'<definitions><context xml:id="c">{source}</context></definitions><trace contextRef="#c">100 100</trace>'
    )
    assert ink.xy.tolist() == [[10, 20]]


def test_a_context_comes_from_the_trace_its_group_or_the_last_one_set():
    swapped = trace_format('name="Y"', 'name="X"', attributes='xml:id="yx"')
    large = trace_format('name="X" units="cm"', 'name="Y" units="cm"', attributes='xml:id="cm"')
    (ink,) = read(
        f'<definitions>{swapped}{large}<context xml:id="a" traceFormatRef="#yx"/><context xml:id="b" contextRef="#a"/>'
        '</definitions><trace>1 2</trace><traceGroup contextRef="#b"><trace>1 2</trace></traceGroup>'
        '<context traceFormatRef="#cm"/><trace>1 2</trace><trace contextRef="#a">1 2</trace>'
    )
    assert ink.xy.tolist() == [[1, 2], [2, 1], [10, 20], [2, 1]]


def test_an_intermittent_channel_keeps_its_last_value():
    channels = '<channel name="X"/><channel name="Y"/><intermittentChannels><channel name="F" max="10"/>'
    (ink,) = read(f"<traceFormat>{channels}</intermittentChannels></traceFormat><trace>0 0 5,1 1,2 2 ?,3 3 10</trace>")
    assert ink.p.tolist() == [0.5, 0.5, 0.5, 1]


def test_hovering_and_highlighting_are_not_ink_and_a_continued_trace_is_one_stroke():
    (ink,) = read(
        '<definitions><brush xml:id="h"><brushProperty name="rasterOp" value="maskPen"/></brush></definitions>'
        '<trace xml:id="a" continuation="begin">0 0,1 1</trace><trace type="penUp">5 5</trace>'
        '<trace brushRef="#h">6 6</trace><trace continuation="end" priorRef="#a">2 2</trace>'
    )
    assert [path.tolist() for path in ink.paths] == [[[0, 0], [1, 1], [2, 2]]]


def test_groups_with_truths_are_inks_and_no_trace_is_lost():
    inks = read(
        '<trace id="1">1 1</trace><trace id="2">2 2</trace><traceGroup><traceGroup>'
        '<annotation type="truth">a &amp; b</annotation><trace>3 3</trace></traceGroup></traceGroup>'
        '<traceGroup><annotation type="truth">c</annotation><traceView traceDataRef="2"/></traceGroup>'
    )
    assert [(ink.text, ink.xy[:, 0].tolist()) for ink in inks] == [("a & b", [3]), ("c", [2]), ("", [1])]


@pytest.mark.parametrize(("truth", "texts"), [("to be", ["to be"]), ("to\nbe", ["to", "be"]), ("x\ny", ["x\ny"])])
def test_only_a_truth_of_several_lines_gives_way_to_its_parts(truth, texts):
    parts = "".join(
        f'<traceGroup><annotation type="truth">{w}</annotation><trace>1 1</trace></traceGroup>' for w in ("to", "be")
    )
    assert [ink.text for ink in read(f'<annotation type="truth">{truth}</annotation>{parts}')] == texts


@pytest.mark.parametrize(
    ("trace", "cause"),
    [("1 2, 3", "trace 2: point 2"), ("1 2, 3 x", "point 2"), ("1 nan", "NaN"), ("1,2,3", "no X and Y")],
)
def test_a_bad_trace_spoils_only_its_own_ink(trace, cause):
    groups = (
        f'<traceGroup><annotation type="truth">a</annotation><trace>{t}</trace></traceGroup>' for t in ("1 1", trace)
    )
    good, bad = read("".join(groups))
    assert good.stroke_count == 1
    assert isinstance(bad, InkError) and str(bad).startswith("ink 2: ") and cause in str(bad)


def test_utf_16_reads_the_same():
    text = '<?xml version="1.0" encoding="UTF-16"?><ink><annotation type="truth">é</annotation><trace>1 2</trace></ink>'
    (ink,) = parse(text.encode("utf-16"))
    assert (ink.text, ink.xy.tolist()) == ("é", [[1, 2]])


DOUBLING = "".join(
    f'<traceGroup xml:id="g{n}">' + f'<traceView traceDataRef="#g{n + 1}"/>' * 2 + "</traceGroup>" for n in range(40)
)


@pytest.mark.parametrize(
    ("data", "error", "cause"),
    [
        (b'<!DOCTYPE ink [<!ENTITY a "b">]><ink>&a;</ink>', InkError, "entities"),
        (b"<ink><trace>1 2</tra", InkError, "cut off"),
        (b"<svg/>", InkError, "not InkML"),
        (document('<trace contextRef="#lost">1 2</trace>'), InkError, "'lost'"),
        (document("<traceGroup>" * 200 + "</traceGroup>" * 200), LimitError, "nested"),
        (document('<traceGroup xml:id="a"><traceView traceDataRef="#a"/></traceGroup>'), LimitError, "circle"),
        (document('<context xml:id="a" contextRef="#a"/>'), LimitError, "circle"),
        (document(DOUBLING + '<trace xml:id="g40">1 1</trace>'), LimitError, "too many times"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_document_is_refused_with_its_cause(data, error, cause):
    with pytest.raises(error, match=cause):
        list(parse(data))


def test_every_ink_inside_another_document_is_read():
    inks = parse(b"<set><item><ink><trace>1 1</trace></ink></item><ink><trace>2 2</trace></ink></set>")
    assert [ink.xy.tolist() for ink in inks] == [[[1, 1]], [[2, 2]]]
