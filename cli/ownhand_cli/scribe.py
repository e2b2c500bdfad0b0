"""Who does the writing for a command: this process, or a server."""

from collections.abc import Iterator, Sequence

from ownhand import synthesis
from ownhand.errors import located
from ownhand.ink import Ink
from ownhand.layout import Document, Page, compose
from ownhand.layout.merge import Letter, merge
from ownhand.style import load_style
from ownhand.synthesis import Controls, item_seed
from ownhand_cli.remote import Remote
from ownhand_cli.terminal import say


class Scribe:
    """Writes in one style, with the same result either way, and notes which characters were borrowed."""

    def __init__(self, style: str | None, controls: Controls, server: str | None) -> None:
        self._name, self._controls = style, controls
        self._remote = Remote(server) if server else None
        self._style = None if server else load_style(style)
        self._borrowed: set[str] = set()

    def compose(self, text: str, seed: int, page: Page | None) -> Document:
        if self._remote:
            document = self._remote.compose(text, self._name, seed, self._controls, page)
        else:
            document = compose(text, self._style, seed, self._controls, page)
        self._borrowed.update(document.borrowed)
        return document

    def write_many(self, texts: list[str], seed: int) -> Iterator[Ink]:
        if self._remote:
            yield from self._remote.write_many(texts, self._name, seed, self._controls)
            self._borrowed.update(self._remote.borrowed)
        else:
            yield from synthesis.write_many(texts, self._style, seed, self._controls)
            self._borrowed.update(synthesis.borrowed(" ".join({w for t in texts for w in t.split()}), self._style))

    def merge(self, letters: Sequence[Letter], seed: int, page: Page | None) -> Iterator[Document]:
        if self._remote:
            for index, letter in enumerate(letters):
                with located(f"row {letter.row}"):
                    document = self.compose(letter.text, item_seed(seed, index), page)
                yield document
            return
        for document in merge(letters, self._style, seed, self._controls, page):
            self._borrowed.update(document.borrowed)
            yield document

    def report_borrowed(self) -> None:
        if self._borrowed:
            say(f"borrowed, because the style has none of its own: {' '.join(sorted(self._borrowed))}")
