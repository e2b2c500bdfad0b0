"""`ownhand learn`: transcribed ink to a style."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ownhand.errors import InkError, OwnhandError, located
from ownhand_cli.checks import check_target, sound_inks
from ownhand_cli.remote import ConsentText, Remote, Server, WriterId
from ownhand_cli.terminal import new_app, progress, say

if TYPE_CHECKING:
    from ownhand.ink import Ink
    from ownhand.style import Report

SHOWN = 12
"""Skipped items that are listed; the rest are counted."""

app = new_app()


@app.command()
def learn(
    files: Annotated[list[str], Argument(metavar="FILE...", help="Ink with transcripts: words, lines or pages.")],
    out: Annotated[str | None, Option("--output", "-o", metavar="NAME.style", help="The style file to write.")] = None,
    text: Annotated[str | None, Option(metavar="FILE", help="What the pages say, if they do not hold it.")] = None,
    server: Server = None,
    writer: WriterId = None,
    consent: ConsentText = None,
) -> None:
    """Learn a style from ink with transcripts. About 200 words give the best likeness; 30 are enough to start."""
    from ownhand_cli.saving import save

    if out is None and server is None:
        raise OwnhandError("say where to write the style, with -o NAME.style")
    if out is not None:
        check_target(out, *files, text)
    skipped: list[str] = []
    samples = list(_pages(files, text, skipped) if text else _transcribed(files, skipped))
    if not samples:
        raise InkError(skipped[0] if skipped else f"{files[0]}: there is no ink in it")
    places, inks = zip(*samples, strict=True)
    with progress("Learning") as show, located(", ".join(files[:3])):
        if server:
            remote = Remote(server)
            version, report = remote.learn(inks, writer, consent, show)
            data = remote.client.export_style(version) if out else b""
        else:
            from ownhand.style import learn as learn_style

            style, report = learn_style(inks, show)
            data, version = style.to_bytes(), ""
    if out:
        save(out, [data])
    for item in report.rejected:
        skipped.append(f"{places[item.sample] if item.sample >= 0 else 'earlier'}: {item.text[:60]!r}: {item.reason}")
    say(_summary(report, skipped))
    if version:
        print(version)


def _transcribed(files: list[str], skipped: list[str]) -> Iterator[tuple[str, "Ink"]]:
    """Each word or line, with where it came from."""
    from ownhand.formats import read_inks
    from ownhand.layout import as_lines

    for file in files:
        for number, item in enumerate(read_inks(file), 1):
            place = f"{file}: item {number}"
            if isinstance(item, OwnhandError):
                skipped.append(str(item))
            elif not item.stroke_count:
                skipped.append(f"{place}: the ink is empty")
            elif not item.text.strip():
                skipped.append(f'{place}: the ink has no transcript; give it a "text", or a page its --text FILE')
            else:
                try:
                    yield from ((place, line) for line in as_lines(item))
                except OwnhandError as error:
                    skipped.append(f"{place}: {error}")


def _pages(files: list[str], text: str, skipped: list[str]) -> Iterator[tuple[str, "Ink"]]:
    from ownhand.layout import split_pages
    from ownhand_cli.saving import read_text

    pages, transcript = [page for file in files for page in sound_inks(file)], read_text(text)
    with located(f"{', '.join(files)} with {text}"):
        lines = split_pages(pages, transcript, lambda word: skipped.append(f"{text}: {word!r} is not on the page"))
    return ((f"written line {number}", line) for number, line in enumerate(lines, 1))


def _summary(report: "Report", skipped: list[str]) -> str:
    lines = [f"Learned from {report.words_used} words; skipped {len(skipped)}."]
    lines += [f"  {item}" for item in skipped[:SHOWN]]
    if len(skipped) > SHOWN:
        lines.append(f"  and {len(skipped) - SHOWN} more")
    covered = "".join(character for character in sorted(report.counts) if character not in report.thin)
    for title, characters in (("Covered", covered), ("Thin", report.thin), ("Borrowed", report.missing)):
        lines.append(f"{title + ':':<10}{characters or 'none'}")
    return "\n".join(lines)
