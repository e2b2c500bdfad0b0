"""reMarkable pages (.rm, software 3 and later) and exported notebooks (.rmdoc), read with rmscene."""

import io
import logging
import struct
from collections.abc import Iterator

import numpy as np
import orjson
import rmscene
from rmscene import scene_items as items
from rmscene.crdt_sequence import CrdtSequence
from rmscene.text import expand_text_items

from ownhand.errors import InkError, LimitError, OwnhandError
from ownhand.formats.packing import ZIP, Archive, each
from ownhand.ink import Ink, Stroke

HEADER = b"reMarkable .lines file, version=6          "
MM_PER_PIXEL = 25.4 / 226
TYPED_LINE_PIXELS = 70
MAX_PAGE_BYTES = 32 << 20
MAX_TYPED_CHARACTERS = 200_000
NOT_INK = (items.Pen.ERASER, items.Pen.ERASER_AREA, items.Pen.HIGHLIGHTER_1, items.Pen.HIGHLIGHTER_2, items.Pen.SHADER)

# rmscene warns of every field that newer tablets add, and its warnings can quote the page.
logging.getLogger("rmscene").setLevel(logging.CRITICAL)


def read(data: bytes) -> Iterator[Ink | OwnhandError]:
    """An ink for each page that was written on: pen strokes in visible layers."""
    if not data.startswith(ZIP):
        return iter([_page(data)])
    archive = Archive(data)
    return each("page", [archive.read(name) for name in _pages_in(archive)], _page)


def _pages_in(archive: Archive) -> list[str]:
    """The page files, in the order that the notebook's .content file lists them."""
    files = {name.rpartition("/")[2].removesuffix(".rm"): name for name in archive.names if name.endswith(".rm")}
    contents = [name for name in archive.names if name.endswith(".content")]
    if len(contents) != 1:
        raise InkError("the zip file is not one reMarkable or Xournal++ notebook")
    try:
        content = orjson.loads(archive.read(contents[0]))
        if "cPages" in content:
            pages = [page for page in content["cPages"]["pages"] if not page.get("deleted", {}).get("value")]
            order = [page["id"] for page in sorted(pages, key=lambda page: page["idx"]["value"])]
        else:
            order = content["pages"]
        return [files[page] for page in dict.fromkeys(order) if page in files]
    except (orjson.JSONDecodeError, KeyError, TypeError, AttributeError):
        raise InkError("the notebook's list of pages is damaged") from None


def _page(data: bytes) -> Ink:
    if not data.startswith(HEADER):
        raise InkError("this is not a page from reMarkable software 3 or later; on the tablet, edit an old page once")
    if len(data) > MAX_PAGE_BYTES:
        raise LimitError(f"the page is over the limit of {MAX_PAGE_BYTES >> 20} MiB")
    try:
        tree = rmscene.SceneTree()
        rmscene.build_tree(tree, _blocks(data))
        strokes = _strokes(tree)
    except OwnhandError:
        raise
    except Exception:  # rmscene has no error of its own for bad input
        raise InkError("the reMarkable page is damaged or cut off") from None
    return Ink.from_strokes(strokes)


def _blocks(data: bytes) -> Iterator[rmscene.Block]:
    """rmscene's blocks, but a cut-off file or an unreadable stroke is an error, where rmscene would pass over it."""
    end = len(HEADER)
    while end < len(data):
        end += 8 + struct.unpack_from("<I", data, end)[0]
    if end != len(data) or end == len(HEADER):
        raise EOFError
    for block in rmscene.read_blocks(io.BytesIO(data)):
        if (
            isinstance(block, rmscene.UnreadableBlock)
            and block.info.block_type == rmscene.SceneLineItemBlock.BLOCK_TYPE
        ):
            raise InkError("the page has a stroke that is damaged, or from a pen tool newer than this release")
        yield block


def _strokes(tree: rmscene.SceneTree) -> list[Stroke]:
    heights = _typed_heights(tree.root_text)
    found: list[tuple[int, Stroke]] = []
    groups, seen = [(tree.root, 0.0, 0.0)], set()
    while groups:
        group, left, top = groups.pop()
        if not group.visible.value or group.node_id in seen:
            continue
        seen.add(group.node_id)
        if group.anchor_id is not None and group.anchor_origin_x is not None:
            left += group.anchor_origin_x.value
            top += heights.get(group.anchor_id.value, tree.root_text.pos_y if tree.root_text else 0)
        for child in group.children.sequence_items():
            item = child.value
            if isinstance(item, items.Group):
                groups.append((item, left, top))
            elif isinstance(item, items.Line) and item.tool not in NOT_INK and item.points:
                x, y, p = np.array([(point.x + left, point.y + top, point.pressure) for point in item.points]).T
                stroke = Stroke(x * MM_PER_PIXEL, y * MM_PER_PIXEL, p=np.clip(p / 255, 0, 1))
                found.append((child.item_id.part2, stroke))
    # Ids count up as the person writes, across layers and anchors.
    return [stroke for _, stroke in sorted(found, key=lambda pair: pair[0])]


def _typed_heights(text: items.Text | None) -> dict[rmscene.CrdtId, float]:
    """How far down each typed character is, since ink moves with the text that it is anchored to.

    The file does not hold the tablet's text layout, so each paragraph counts as one plain line.
    """
    if text is None:
        return {}
    runs = text.items.sequence_items()
    if sum(run.deleted_length + len(str(run.value)) for run in runs) > MAX_TYPED_CHARACTERS:
        raise LimitError(f"the page has more than {MAX_TYPED_CHARACTERS:,} typed characters")
    heights, height = {}, text.pos_y
    characters: CrdtSequence[str | int] = CrdtSequence(expand_text_items(runs))
    for name, character in characters.items():
        height += TYPED_LINE_PIXELS * (character == "\n")
        heights[name] = height
    return heights
