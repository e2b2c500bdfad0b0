"""A person's hand, and learning it (Wang et al. §3)."""

from typing import TYPE_CHECKING

from ownhand.lazy import loader
from ownhand.style.builtin import builtin_names, builtin_style, load_style
from ownhand.style.model import LetterForm, Style
from ownhand.style.report import Learned, Rejected, Report

if TYPE_CHECKING:
    from ownhand.style.learner import learn

__all__ = [
    "Learned",
    "LetterForm",
    "Rejected",
    "Report",
    "Style",
    "builtin_names",
    "builtin_style",
    "learn",
    "load_style",
]
__getattr__ = loader(__name__, {"learn": "learner"})
