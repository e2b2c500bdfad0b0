"""Reading ink: its perceptual codes, its digits and its words; and digits generated from those codes."""

from typing import TYPE_CHECKING

from ownhand.lazy import loader

if TYPE_CHECKING:
    from ownhand.perception.analysis import Analysis as Analysis
    from ownhand.perception.analysis import analyze as analyze
    from ownhand.perception.analysis import reconstruct as reconstruct
    from ownhand.perception.generation import generate_digits as generate_digits
    from ownhand.perception.language import Lexicon as Lexicon
    from ownhand.perception.picture import draw_analysis as draw_analysis
    from ownhand.perception.recognition import recognize as recognize
    from ownhand.perception.results import Recognition as Recognition

_HOMES = {
    "Analysis": "analysis",
    "Lexicon": "language",
    "Recognition": "results",
    "analyze": "analysis",
    "draw_analysis": "picture",
    "generate_digits": "generation",
    "recognize": "recognition",
    "reconstruct": "analysis",
}
__all__ = list(_HOMES)
__getattr__ = loader(__name__, _HOMES)
