"""Pictures and plots of ink."""

from ownhand.render.pen import Pen

__all__ = ["Pen"]
