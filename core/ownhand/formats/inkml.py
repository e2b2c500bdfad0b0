"""Reading W3C InkML, as Office, OneNote and the handwriting data sets write it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from xml.etree.ElementTree import Element

import numpy as np

from ownhand.errors import InkError, LimitError, OwnhandError, located
from ownhand.formats.inkml_traces import DEFAULT_CHANNELS, Channel, channels_of, stroke_of
from ownhand.formats.packing import MAX_XML_DEPTH, each, parse_xml
from ownhand.ink import Ink, Stroke

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
TRUTHS = ("truth", "transcription", "label", "normalizedLabel")
"""Annotation types that hold what the ink says, best first."""


@dataclass(frozen=True, slots=True)
class _Context:
    trace_format: Element | None = None
    source: Element | None = None
    brush: Element | None = None


@dataclass(slots=True)
class _Group:
    """Traces, and what they say if the file tells."""

    truth: str | None
    traces: list[Element] = field(default_factory=list)
    parts: list["_Group"] = field(default_factory=list)
    """The outermost groups inside this one that have a truth of their own."""


def read(data: bytes) -> Iterator[Ink | OwnhandError]:
    """An ink for each outermost group that has a truth annotation, and one for any traces outside those."""
    root = parse_xml(data)
    files = [_File(element) for element in _outermost_inks(root)]
    if not files:
        raise InkError(f"this XML is not InkML: it starts with <{root.tag[:40]}> and holds no <ink>")
    groups = [(file, group) for file in files for group in _separated(file.group(file.root, 0))]
    return each("ink", groups, lambda found: found[0].ink(found[1]))


def _outermost_inks(element: Element) -> list[Element]:
    """Some programs and data sets wrap their <ink> elements in a document of their own."""
    return [element] if element.tag == "ink" else [ink for child in element for ink in _outermost_inks(child)]


def _separated(group: _Group) -> list[_Group]:
    """The group as one ink, unless it has no truth or is a page whose parts spell out its truth."""
    if group.truth is None and group.parts:
        claimed = {trace for part in group.parts for trace in part.traces}
        rest = [trace for trace in group.traces if trace not in claimed]
        return [ink for part in group.parts for ink in _separated(part)] + ([_Group(None, rest)] if rest else [])
    words = (group.truth or "").split()
    if "\n" in (group.truth or "") and words == [word for part in group.parts for word in (part.truth or "").split()]:
        return _separated(replace(group, truth=None))
    return [group]


class _File:
    """A document's references resolved, and the context in force at each trace."""

    def __init__(self, root: Element) -> None:
        self.root = root
        self._by_id = {name: item for item in root.iter() if (name := item.get(XML_ID) or item.get("id"))}
        self._resolved: dict[Element, _Context] = {}
        self._channels: dict[tuple[Element, Element | None], tuple[Channel, ...]] = {}
        self._markers: dict[Element | None, bool] = {None: False}
        self._contexts: dict[Element, _Context] = {}
        # A view may show a group many times over, so what views bring in is counted against the file's size.
        self._budget = MAX_XML_DEPTH * sum(1 for _ in root.iter())
        self._points_left = 4 * sum(len(trace.text or "") for trace in root.iter("trace"))
        formats = list(root.iter("traceFormat"))
        # Files that define one format often never refer to it.
        self._note_contexts(root, _Context(formats[0], root.find(".//inkSource")) if len(formats) == 1 else _Context())
        self._numbers = {trace: place for place, trace in enumerate(root.iter("trace"), 1)}

    def group(self, element: Element, depth: int) -> _Group:
        if depth > MAX_XML_DEPTH:
            raise LimitError(f"trace views refer to one another in a circle, or more than {MAX_XML_DEPTH} deep")
        notes = {note.get("type"): note.text or "" for note in element.findall("annotation")}
        group = _Group(next((notes[kind].strip() for kind in TRUTHS if kind in notes), None))
        children = [child for child in element if child.tag in ("trace", "traceGroup", "traceView")]
        if element.tag == "trace":
            group.traces.append(element)
        elif (shown := self._target(element, "traceDataRef")) is not None:
            if "from" in element.attrib or "to" in element.attrib:
                # Part of a trace cannot be an ink of its own; the whole is read where it stands.
                return _Group(None)
            children.insert(0, shown)
        self._budget -= len(element) + 1
        for child in children:
            inner = self.group(child, depth + 1)
            group.traces += inner.traces
            group.parts += inner.parts if inner.truth is None else [inner]
            self._budget -= len(inner.traces)
            if self._budget < 0:
                raise LimitError("trace views show the same traces too many times")
        if element.tag == "traceView" and not group.traces:
            group.truth = None
        return group

    def ink(self, group: _Group) -> Ink:
        strokes: list[list[Stroke]] = []
        ends: dict[Element | None, list[Stroke]] = {}
        for trace in sorted(set(group.traces), key=self._numbers.__getitem__):
            context = self._contexts.get(trace, _Context())
            if trace.get("type") == "penUp" or self._is_marker(context.brush):
                continue
            self._points_left -= len(trace.text or "")
            if self._points_left < 0:
                raise LimitError("trace views show the same traces too many times")
            with located(f"trace {self._numbers[trace]}"):
                parts = ends.pop(self._target(trace, "priorRef"), [])
                if not parts:
                    strokes.append(parts)
                parts.append(stroke_of(trace, self._channels_in(context)))
            ends[trace] = parts
        whole = [_continued(parts) for parts in strokes]
        firmest = max([1.0, *(np.max(stroke.p) for stroke in whole if stroke.p is not None)])
        scaled = (s if s.p is None else s._replace(p=np.divide(s.p, firmest)) for s in whole)
        return Ink.from_strokes(scaled, group.truth or "")

    def _note_contexts(self, parent: Element, current: _Context) -> None:
        """A context, format or brush that stands among the traces holds for those after it."""
        for element in parent:
            if element.tag in ("trace", "traceGroup", "definitions"):
                context = self._applied(element, current, 0) if element.tag != "definitions" else current
                self._contexts[element] = context
                self._note_contexts(element, context)
            elif parent.tag != "definitions" and element.tag == "context":
                current = self._applied(element, current, 0)
            elif parent.tag != "definitions" and element.tag == "traceFormat":
                current = replace(current, trace_format=element)

    def _applied(self, element: Element, context: _Context, depth: int) -> _Context:
        """`context` with whatever the element refers to or holds put in its place."""
        if depth > MAX_XML_DEPTH:
            raise LimitError(f"contexts refer to one another in a circle, or more than {MAX_XML_DEPTH} deep")
        base = self._target(element, "contextRef")
        if base is not None:
            if base not in self._resolved:
                self._resolved[base] = self._applied(base, _Context(), depth + 1)
            named = self._resolved[base]
            context = named if named.brush is not None else replace(named, brush=context.brush)
        elif element.get("contextRef") == "#DefaultContext":
            context = _Context()
        if (source := self._held(element, "inkSource")) is not None:
            context = replace(context, source=source, trace_format=source.find("traceFormat"))
        if (trace_format := self._held(element, "traceFormat")) is not None:
            context = replace(context, trace_format=trace_format)
        if (brush := self._held(element, "brush")) is not None:
            context = replace(context, brush=brush)
        return context

    def _held(self, element: Element, tag: str) -> Element | None:
        inside = element.find(tag) if element.tag == "context" else None
        if tag == "brush" and inside is None:
            return self._by_id.get(element.get("brushRef", "").removeprefix("#"))  # a lost brush loses no ink
        return self._target(element, f"{tag}Ref") if inside is None else inside

    def _target(self, element: Element, attribute: str) -> Element | None:
        name = element.get(attribute, "").removeprefix("#")
        if name and name not in self._by_id and not name.startswith("Default"):
            raise InkError(f"{attribute} names {name[:40]!r}, which the file does not define")
        return self._by_id.get(name)

    def _channels_in(self, context: _Context) -> tuple[Channel, ...]:
        if context.trace_format is None:
            return DEFAULT_CHANNELS
        key = (context.trace_format, context.source)
        if key not in self._channels:
            self._channels[key] = channels_of(*key)
        return self._channels[key]

    def _is_marker(self, brush: Element | None) -> bool:
        """Whether the brush is a highlighter or an eraser."""
        if brush is not None and brush not in self._markers:
            settings = {item.get("name"): item for item in brush.findall("brushProperty")}
            operation = settings["rasterOp"].get("value") if "rasterOp" in settings else "copyPen"
            self._markers[brush] = operation in ("maskPen", "noOperation")
        return self._markers[brush]


def _continued(parts: list[Stroke]) -> Stroke:
    if len(parts) == 1:
        return parts[0]
    x, y, t, p, _ = zip(*parts, strict=True)
    t_all, p_all = (None if any(part is None for part in c) else np.concatenate(c) for c in (t, p))
    return Stroke(np.concatenate(x), np.concatenate(y), t_all, p_all)
