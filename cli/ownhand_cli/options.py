"""The groups of options that the writing commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ownhand.errors import OwnhandError

if TYPE_CHECKING:
    from ownhand.layout import Page
    from ownhand.render import Pen
    from ownhand.synthesis.controls import Controls

Command = Callable[..., None]
Out = Annotated[str, Option("--output", "-o", metavar="FILE", help="Its extension chooses the format. - is stdout.")]
Format = Annotated[
    str | None,
    Option(metavar="NAME", help="svg, svg-ink, svg-animated, png, pdf, gcode, xopp, inkml, json or jsonl."),
]
StyleName = Annotated[
    str | None,
    Option("--style", "-s", metavar="STYLE", help="A style file or a built-in name; with --server, also writers/ID."),
]
Seed = Annotated[int, Option(metavar="N", min=0, max=2**64 - 1, help="Another seed gives another writing.")]


def with_groups(**groups: Callable[..., Any]) -> Callable[[Command], Command]:
    """Give a command each group's parameters as options, and pass it what the group makes of them."""

    def decorate(command: Command) -> Command:
        members = {name: inspect.signature(group).parameters for name, group in groups.items()}

        @wraps(command)
        def run(**options: Any) -> None:
            made = {name: groups[name](**{key: options.pop(key) for key in members[name]}) for name in groups}
            command(**options, **made)

        own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name not in groups]
        shared = [parameter for parameters in members.values() for parameter in parameters.values()]
        parameters = [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in own + shared]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def hand_options(
    size: Annotated[float, Option(metavar="MM", help="The x-height: how tall a small a is.")] = 3.0,
    neatness: Annotated[float, Option(metavar="N", help="From -1, hurried, to 1, careful.")] = 0.0,
    slant: Annotated[float, Option(metavar="DEGREES", help="Added to the hand's own; right is positive.")] = 0.0,
    spacing: Annotated[float, Option(metavar="TIMES", help="Of the hand's own gaps between letters.")] = 1.0,
    word_spacing: Annotated[float, Option(metavar="TIMES", help="Of its gaps between words.")] = 1.0,
    borrow: Annotated[bool, Option(help="Supply characters that the person never wrote.")] = True,
) -> "Controls":
    from ownhand.synthesis.controls import Controls

    return Controls(
        x_height=size, neatness=neatness, slant=slant, spacing=spacing, word_spacing=word_spacing, borrow=borrow
    )


def page_options(
    paper: Annotated[
        str | None, Option(metavar="NAME", help="a4, a5, a6, letter, card, dl and more, or 120x80 or 120 in mm.")
    ] = None,
    landscape: Annotated[bool, Option("--landscape", help="Lay the paper on its long side.")] = False,
    margin: Annotated[
        str | None, Option(metavar="MM", help="One, two or four, as 15 or 20,15 or top,right,bottom,left.")
    ] = None,
    align: Annotated[str | None, Option(metavar="HOW", help="left, center, right or justify.")] = None,
    valign: Annotated[str | None, Option(metavar="HOW", help="top, middle or bottom.")] = None,
    line_spacing: Annotated[float | None, Option(metavar="TIMES", help="Of the spacing that suits the hand.")] = None,
    line_height: Annotated[float | None, Option(metavar="MM", help="Between the rules of ruled paper.")] = None,
    fit: Annotated[bool, Option("--fit", help="Shrink the writing to fit one page.")] = False,
    no_wrap: Annotated[bool, Option("--no-wrap", help="Keep lines whole, shrinking if one is too wide.")] = False,
) -> "Page | None":
    """None if no option was given; otherwise the paper is A4 unless named."""
    from ownhand.layout import Page

    try:
        margins = None if margin is None else tuple(float(part) for part in margin.split(","))
    except ValueError:
        raise OwnhandError(f"--margin must be numbers with commas between, not {margin!r}") from None
    given = {"margins": margins, "align": align, "valign": valign, "line_spacing": line_spacing}
    settings = {name: value for name, value in (given | {"line_height": line_height}).items() if value is not None}
    if paper is None and not (settings or landscape or fit or no_wrap):
        return None
    return Page.named("a4" if paper is None else paper, landscape, fit=fit, wrap=not no_wrap, **settings)


def pen_options(
    color: Annotated[str, Option("--color", metavar="COLOR", help="The ink: a name or #rrggbb.")] = "blue-black",
    pen_width: Annotated[float | None, Option(metavar="MM", help="By default, to suit the size.")] = None,
    background: Annotated[str | None, Option(metavar="COLOR", help="The paper: a colour or transparent.")] = None,
    dpi: Annotated[float, Option(metavar="N", help="For PNG.")] = 200,
    speed: Annotated[float, Option(metavar="TIMES", help="For animated SVG: of the hand's speed.")] = 1.0,
    pen_up: Annotated[str, Option(metavar="GCODE", help="Lifts the pen; \\n starts a new line.")] = "G0 Z3",
    pen_down: Annotated[str, Option(metavar="GCODE", help="Lowers the pen.")] = "G1 Z0 F1000",
    feed: Annotated[float, Option(metavar="N", help="For G-code: mm a minute while drawing.")] = 2000,
) -> "Pen":
    from ownhand.render import Pen

    up, down = (code.replace("\\n", "\n") for code in (pen_up, pen_down))
    return Pen(color, pen_width, background, dpi, speed, up, down, feed)
