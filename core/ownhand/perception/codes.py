"""The perceptual codes, by the paper's names and in the order of its figure 2."""

from enum import IntEnum


class Code(IntEnum):
    """The first four are the elementary codes, and the simple global ones; the rest are complex."""

    SHAFT = 0
    VALLEY = 1
    LEFT_OBLIQUE = 2
    """Like /, which runs down to the left."""
    RIGHT_OBLIQUE = 3
    RIGHT_HALF_OCCLUSION = 4
    """Open to the right, like C."""
    LEFT_HALF_OCCLUSION = 5
    UP_HALF_OCCLUSION = 6
    DOWN_HALF_OCCLUSION = 7
    OCCLUSION = 8
    AIN = 9
    """Like the Arabic letter ع: one right half occlusion above another."""

    @property
    def simple(self) -> bool:
        return self <= Code.RIGHT_OBLIQUE

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")


DIRECTIONS = ("right", "down-right", "down", "down-left", "left", "up-left", "up", "up-right")
"""Of a simple code, by eighths of a turn clockwise on the page."""
SENSES = ("anticlockwise", "clockwise")
"""Of a complex code."""
