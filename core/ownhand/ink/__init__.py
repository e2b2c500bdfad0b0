"""Pen strokes, and the geometry that every stage shares."""

from ownhand.ink.model import MAX_POINTS, Ink, Stroke

__all__ = ["MAX_POINTS", "Ink", "Stroke"]
