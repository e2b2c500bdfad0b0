"""An InkML trace's values, and the channels that say what they mean."""

import re
from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np

from ownhand.arrays import Floats
from ownhand.errors import InkError, LimitError
from ownhand.formats.packing import number
from ownhand.ink import MAX_POINTS, Stroke

MILLIMETRES = {"m": 1000, "cm": 10, "mm": 1, "in": 25.4, "pt": 25.4 / 72, "pc": 25.4 / 6, "himetric": 0.01}
MILLIMETRES["px"] = 25.4 / 96
MILLISECONDS = {"s": 1000, "ms": 1}
MAX_CHANNELS = 32

_VALUE = re.compile(r"""([!'"]?) ?(?:(-?#[0-9A-Fa-f]{1,15}|[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[TF*?])|(\S))""")
_WORDS = {"T": 1.0, "F": 0.0}


@dataclass(frozen=True, slots=True)
class Channel:
    name: str
    scale: float = 1.0
    """To millimetres or milliseconds, where the file says how."""
    low: float = 0.0
    high: float | None = None
    default: float = 0.0


DEFAULT_CHANNELS = (Channel("X"), Channel("Y"))


def channels_of(trace_format: Element, source: Element | None) -> tuple[Channel, ...]:
    """The channels in order, with the intermittent ones last. `source` holds their resolutions."""
    properties = [] if source is None else source.findall("channelProperties/channelProperty")
    resolutions = {item.get("channel"): item for item in properties if item.get("name") == "resolution"}
    elements = trace_format.findall("channel") + trace_format.findall("intermittentChannels/channel")
    if len(elements) > MAX_CHANNELS:
        raise LimitError(f"a trace format has more than {MAX_CHANNELS} channels")
    channels = []
    for element in elements:
        name = element.get("name", "")
        units = MILLISECONDS if name.upper() == "T" else MILLIMETRES
        scale = units.get(element.get("units", ""), 1)
        resolution = resolutions.get(name)
        # Office counts in steps of the resolution, whatever unit the channel itself names.
        if resolution is not None and element.get("type") == "integer" and number(resolution, "value") > 0:
            scale = units.get(resolution.get("units", "").removeprefix("1/"), scale) / number(resolution, "value")
        sign = -1 if element.get("orientation") == "-ve" else 1
        high = number(element, "max") if "max" in element.attrib else None
        default = _WORDS.get(element.get("default", "")) or 0.0
        if element.get("type") != "boolean":
            default = number(element, "default")
        channels.append(Channel(name.upper(), sign * scale, number(element, "min"), high, default))
    return tuple(channels)


def stroke_of(trace: Element, channels: tuple[Channel, ...]) -> Stroke:
    """The trace in millimetres and milliseconds. Pressure with no stated maximum is left in the file's unit."""
    text = (trace.text or "").strip().removesuffix(",")
    if not text:
        return Stroke([], [])
    if text.count(",") >= MAX_POINTS:
        raise LimitError(f"it has more than {MAX_POINTS:,} points")
    rows = _plain(text)
    if rows is None:
        rows = _decoded(text, channels)
    given = dict(zip((channel.name for channel in channels), zip(channels, rows.T, strict=False), strict=False))
    if "X" not in given or "Y" not in given:
        raise InkError("its points have no X and Y")
    x, y = (given[name][0].scale * given[name][1] for name in "XY")
    t = p = None
    if "T" in given:
        t = given["T"][0].scale * given["T"][1] + number(trace, "timeOffset")
    elif "duration" in trace.attrib:
        t = np.linspace(0, number(trace, "duration"), len(x)) + number(trace, "timeOffset")
    if "F" in given:
        force, p = given["F"][0], np.maximum(given["F"][1], 0)
        if force.high is not None and force.high > force.low:
            p = np.clip((given["F"][1] - force.low) / (force.high - force.low), 0, 1)
    return Stroke(x, y, t, p)


def _plain(text: str) -> Floats | None:
    """(points, values) for the usual trace, which is nothing but equal rows of numbers; otherwise None."""
    try:
        return np.array([point.split(maxsplit=MAX_CHANNELS) for point in text.split(",")], np.float64)
    except ValueError:
        return None


def _decoded(text: str, channels: tuple[Channel, ...]) -> Floats:
    """The whole grammar: ! ' and " switch a channel to values, first or second differences until told otherwise."""
    count = len(channels)
    value, velocity, last = [channel.default for channel in channels], [0.0] * count, [0.0] * count
    order = ["!"] * count
    rows: list[list[float]] = []
    widest = 0
    # A trace of truth values alone has no place on the page; the channels that it leaves out keep their defaults.
    needed = 1 if re.fullmatch(r"[TF,\s]+", text) else 2
    for place, point in enumerate(re.sub(r"\s+", " ", text).split(","), 1):
        tokens = _VALUE.findall(point)
        if len(tokens) < needed or any(stray for _, _, stray in tokens):
            raise InkError(f"point {place} is not a list of numbers with an X and a Y")
        widest = max(widest, len(tokens), 2)
        for i, (prefix, word, _) in enumerate(tokens[:count]):
            order[i] = prefix or order[i]
            if word == "?":
                continue
            if word != "*":
                last[i] = (
                    _WORDS[word] if word in _WORDS else int(word.replace("#", ""), 16) if "#" in word else float(word)
                )
            if order[i] == "!":
                velocity[i] = last[i] - value[i] if rows else 0.0
                value[i] = last[i]
            else:
                velocity[i] = last[i] + (velocity[i] if order[i] == '"' else 0.0)
                value[i] += velocity[i]
        rows.append(value.copy())
    return np.array(rows, np.float64).reshape(len(rows), count)[:, :widest]
