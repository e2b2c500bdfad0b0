"""Writing a line, stage by stage."""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ownhand.characters import named
from ownhand.errors import LimitError, TextError
from ownhand.ink import Ink
from ownhand.motion import animate
from ownhand.style import Style, builtin_style
from ownhand.style.habits import Habits
from ownhand.synthesis.chance import draw
from ownhand.synthesis.choice import Costs, choose_forms
from ownhand.synthesis.controls import MAX_TEXT, Controls, checked_seed, item_seed
from ownhand.synthesis.line import Ruling, set_on_line
from ownhand.synthesis.repertoire import prepared
from ownhand.synthesis.sampling import Freedom, sample_letters
from ownhand.synthesis.strokes import Order, order_strokes

COSTS, FREEDOM = Costs(), Freedom()
SPACING_UNIT = 0.6
"""X-heights that each whole step of `Controls.spacing` adds between letters."""
AS_WRITTEN = Controls()


def write(text: str, style: Style | None = None, seed: int = 0, controls: Controls = AS_WRITTEN) -> Ink:
    """The text on one line, in millimetres, from x = 0 with the baseline at y = 0. Any white space is a gap.

    The same text, style, seed and controls give the same ink. Raises `TextError` for a character
    that cannot be written.
    """
    if len(text) > MAX_TEXT:
        raise LimitError(f"the text has {len(text):,} characters; the limit is {MAX_TEXT:,}")
    style = style or builtin_style()
    hand, speller = prepared(style)
    tokens, positions = speller.spell(text)
    if not controls.borrow and (lacking := speller.borrowed(text)):
        raise TextError(f"the style would have to borrow {named(lacking)}")
    costs, freedom, order, ruling = _manner(style.habits, controls)

    draws, noise = draw(checked_seed(seed), len(tokens))
    chosen, joined = choose_forms(hand, tokens, draws, costs)
    letters, bounds, reach = sample_letters(hand, tokens, chosen, joined, noise, freedom)
    points, owner, strokes = order_strokes(hand, tokens, chosen, joined, letters, bounds, draws, noise, order)
    xy = set_on_line(points, owner, chosen, reach, noise, ruling)
    return animate(Ink(xy, strokes, text, char=positions[owner]), style.motion, controls.x_height)


def write_many(
    texts: Iterable[str], style: Style | None = None, seed: int = 0, controls: Controls = AS_WRITTEN
) -> Iterator[Ink]:
    """One ink for each text. Equal texts come out differently."""
    return (write(text, style, item_seed(seed, index), controls) for index, text in enumerate(texts))


def borrowed(text: str, style: Style | None = None) -> str:
    """The characters of the text that the person never wrote. Raises `TextError` as `write` does."""
    return prepared(style or builtin_style())[1].borrowed(text)


@lru_cache(maxsize=256)
def _manner(habits: Habits, controls: Controls) -> tuple[Costs, Freedom, Order, Ruling]:
    loose = 1 - 0.75 * controls.neatness
    lean = math.tan(min(max(math.atan(habits.slant) + math.radians(controls.slant), -1.1), 1.1))
    spacing = SPACING_UNIT * (controls.spacing - 1)
    spreads = (habits.slope_spread, habits.size_spread, habits.stretch_spread, habits.drift)
    gap = (habits.word_gap + spacing) * controls.word_spacing
    return (
        COSTS._replace(oddness=COSTS.oddness * 3.0**controls.neatness),
        FREEDOM._replace(
            shape=FREEDOM.shape * loose,
            swell=FREEDOM.swell * loose,
            stray=FREEDOM.stray * loose,
            gap=habits.gap_spread * loose,
            spacing=spacing,
        ),
        Order(habits.prompt_dots, habits.prompt_bars, habits.rightward, habits.bars_first, habits.shared_bars),
        Ruling(
            float(controls.x_height),
            lean,
            habits.slant_spread * loose,
            habits.slope * loose,
            spreads[0] * loose,
            spreads[1] * loose,
            spreads[2] * loose,
            spreads[3] * loose,
            gap,
            habits.word_gap_spread * loose,
        ),
    )
