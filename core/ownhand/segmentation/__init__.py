"""Giving each point of transcribed ink to its character (Wang et al. §2)."""

from typing import TYPE_CHECKING

from ownhand.lazy import loader
from ownhand.segmentation.result import Segmented, WordConfidence

if TYPE_CHECKING:
    from ownhand.segmentation.segmenter import segment

__all__ = ["Segmented", "WordConfidence", "segment"]
__getattr__ = loader(__name__, {"segment": "segmenter"})
