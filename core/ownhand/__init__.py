"""Learn a person's handwriting and write any text in it.

>>> import ownhand
>>> ink = ownhand.write("hello", seed=1)
>>> ownhand.encode(ink, "svg")[:4]
b'<svg'
"""

from typing import TYPE_CHECKING

from ownhand.lazy import loader

if TYPE_CHECKING:
    from ownhand.errors import OwnhandError as OwnhandError
    from ownhand.formats import encode as encode
    from ownhand.formats import read_inks as read_inks
    from ownhand.ink import Ink as Ink
    from ownhand.ink import Stroke as Stroke
    from ownhand.layout import Page as Page
    from ownhand.layout import compose as compose
    from ownhand.render import Pen as Pen
    from ownhand.segmentation import segment as segment
    from ownhand.style import Style as Style
    from ownhand.style import learn as learn
    from ownhand.style import load_style as load_style
    from ownhand.synthesis import Controls as Controls
    from ownhand.synthesis import write as write
    from ownhand.synthesis import write_many as write_many

_NAMES = {
    "errors": ("OwnhandError",),
    "formats": ("encode", "read_inks"),
    "ink": ("Ink", "Stroke"),
    "layout": ("Page", "compose"),
    "render": ("Pen",),
    "segmentation": ("segment",),
    "style": ("Style", "learn", "load_style"),
    "synthesis": ("Controls", "write", "write_many"),
}
__all__ = [name for names in _NAMES.values() for name in names]
__getattr__ = loader(__name__, {name: home for home, names in _NAMES.items() for name in names})
