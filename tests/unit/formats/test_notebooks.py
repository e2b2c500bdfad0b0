import gzip
import io
import json
import lzma
import zipfile

import numpy as np
import pytest
import rmscene
from rmscene import CrdtId, LwwValue
from rmscene import scene_items as items
from rmscene.crdt_sequence import CrdtSequenceItem

from ownhand.errors import InkError, LimitError
from ownhand.formats import packing, parse

PEN = '<stroke tool="pen" width="2 1 0.5">72 0 72 72 0 72</stroke>'


def notebook(*pages):
    return f"<xournal>{''.join(f'<page><layer>{page}</layer></page>' for page in pages)}</xournal>".encode()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda xml: zipped({"mimetype": "x", "content.xml": xml})])
def test_xournal_gives_each_pages_pen_strokes_in_millimetres(pack):
    first, second = parse(
        pack(notebook(PEN + '<stroke tool="highlighter" width="9">1 1 2 2</stroke>', "<text>a</text>"))
    )
    assert first.xy == pytest.approx(np.array([[25.4, 0], [25.4, 25.4], [0, 25.4]]))
    assert first.p.tolist() == [0.5, 0.25, 0.25]
    assert second.stroke_count == 0


def test_white_out_removes_what_it_covers_but_not_what_is_written_over_it():
    old, new, grazed = (
        f'<stroke tool="pen" width="1">{xy}</stroke>' for xy in ("10 0 20 1", "12 1 22 0", "15 0 15 50")
    )
    (ink,) = parse(notebook(old + grazed + '<stroke tool="eraser" width="8">0 0 40 0</stroke>' + new))
    assert (ink.xy[ink.bounds[:-1], 0] * 72 / 25.4).round().tolist() == [15, 12]


@pytest.mark.parametrize("points", ["1 2 3", "1 nan", "1 two"])
def test_a_bad_stroke_names_its_page_and_spares_the_others(points):
    good, bad = parse(notebook(PEN, PEN + f"<stroke>{points}</stroke>"))
    assert good.stroke_count == 1
    assert str(bad).startswith("page 2: stroke 2: ")


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress, lambda xml: zipped({"content.xml": xml})])
def test_unpacking_is_bounded_and_a_cut_off_file_is_refused(pack, monkeypatch):
    packed = pack(notebook(PEN + " " * (2 << 20)))
    with pytest.raises(InkError, match="cut off"):
        parse(packed[:-30])
    with pytest.raises(LimitError, match="2 MiB"):
        parse(packed, max_unpacked=2 << 20)
    monkeypatch.setattr(packing, "MAX_UNPACKED_BYTES", 1 << 20)
    with pytest.raises(LimitError, match="1 MiB"):
        parse(packed)


def remarkable_page(*lines, visible=True, anchor=None):
    """Each line is a tool and an x. The typed text has two paragraphs."""
    blocks = list(rmscene.simple_text_document("a\nb"))
    layer = next(b.group for b in blocks if isinstance(b, rmscene.TreeNodeBlock) and b.group.node_id == CrdtId(0, 11))
    layer.visible = LwwValue(CrdtId(0, 12), visible)
    if anchor:
        stamp = CrdtId(0, 12)
        layer.anchor_id, layer.anchor_origin_x = LwwValue(stamp, anchor), LwwValue(stamp, 226.0)
        layer.anchor_type, layer.anchor_threshold = LwwValue(stamp, 2), LwwValue(stamp, 0.0)
    for number, (tool, x) in enumerate(lines):
        points = [items.Point(x, y, 1, 1, 8, 51) for y in (0, 226)]
        line = items.Line(items.PenColor.BLACK, tool, points, 1.0, 0.0)
        item = CrdtSequenceItem(CrdtId(1, 100 + number), CrdtId(0, 0), CrdtId(0, 0), 0, line)
        blocks.append(rmscene.SceneLineItemBlock(parent_id=CrdtId(0, 11), item=item))
    buffer = io.BytesIO()
    rmscene.write_blocks(buffer, blocks)
    return buffer.getvalue()


BALLPOINT = items.Pen.BALLPOINT_2


def test_remarkable_gives_visible_pen_strokes_in_millimetres():
    (ink,) = parse(remarkable_page((BALLPOINT, 226), (items.Pen.HIGHLIGHTER_2, 0), (items.Pen.ERASER, 0)))
    assert ink.xy == pytest.approx(np.array([[25.4, 0], [25.4, 25.4]]))
    assert ink.p.tolist() == [0.2, 0.2]
    assert next(parse(remarkable_page((BALLPOINT, 0), visible=False))).stroke_count == 0


def test_remarkable_ink_moves_with_the_typed_text_it_is_anchored_to():
    first, second = (next(parse(remarkable_page((BALLPOINT, 0), anchor=CrdtId(1, n)))).xy[0] for n in (16, 18))
    assert first[0] == second[0] == pytest.approx(25.4)
    assert 5 < second[1] - first[1] < 10


def test_an_exported_notebook_comes_in_page_order_without_deleted_pages():
    pages = [
        {"id": "a", "idx": {"value": "bb"}},
        {"id": "b", "idx": {"value": "ba"}},
        {"id": "c", "idx": {"value": "bc"}, "deleted": {"value": 1}},
    ]
    files = {f"book/{name}.rm": remarkable_page(*[(BALLPOINT, 0)] * count) for count, name in enumerate("abc", 1)}
    inks = parse(zipped(files | {"book.content": json.dumps({"cPages": {"pages": pages}})}))
    assert [ink.stroke_count for ink in inks] == [2, 1]


@pytest.mark.parametrize("lost", [1, 10, 60])
def test_a_cut_off_remarkable_page_is_refused(lost):
    with pytest.raises(InkError, match="cut off"):
        parse(remarkable_page((BALLPOINT, 0), (BALLPOINT, 9))[:-lost])


def test_an_old_remarkable_page_says_so():
    with pytest.raises(InkError, match="software 3"):
        parse(b"reMarkable .lines file, version=5          \1\0\0\0")
