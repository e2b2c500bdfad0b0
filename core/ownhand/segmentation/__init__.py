"""Giving each point of transcribed ink to its character (Wang et al. §2)."""

from ownhand.segmentation.result import Segmented, WordConfidence
from ownhand.segmentation.segmenter import segment

__all__ = ["Segmented", "WordConfidence", "segment"]
