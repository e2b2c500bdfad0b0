"""`--server`: what the commands ask of the library, asked of a running system instead.

Only ink comes back. Files are made here, so they are the same with a server as without.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ownhand.errors import OwnhandError

if TYPE_CHECKING:
    from ownhand.ink import Ink
    from ownhand.layout import Document, Page
    from ownhand.segmentation.result import Segmented
    from ownhand.style import Report
    from ownhand.synthesis.controls import Controls

Server = Annotated[
    str | None,
    Option(
        metavar="HOST:PORT",
        help="Use the server at this gRPC address, with OWNHAND_API_KEY (and OWNHAND_CA_FILE, for a private CA).",
    ),
]
WriterId = Annotated[str | None, Option(metavar="ID", help="With --server: the writer to add the ink to.")]
ConsentText = Annotated[str | None, Option(metavar="TEXT", help="With --server: what a new writer agreed to.")]
DataFolder = Annotated[
    Path | None, Option(metavar="DIR", file_okay=False, help="The data folder. [default: ~/.local/share/ownhand]")
]


class Remote:
    def __init__(self, server: str) -> None:
        os.environ.setdefault("GRPC_VERBOSITY", "NONE")
        from ownhand_client import Client

        self.client = Client(server, ca_file=os.environ.get("OWNHAND_CA_FILE") or None)
        self.borrowed = ""
        """The characters that `write_many` has borrowed so far."""

    def compose(self, text: str, style: str | None, seed: int, controls: "Controls", page: "Page | None") -> "Document":
        from ownhand.layout import Document
        from ownhand_client.inks import from_message

        result = self.client.write(
            text, style=style or "", seed=seed, format="ink", controls=asdict(controls), page=_page(page)
        )
        pages = tuple(map(from_message, result.pages))
        return Document(pages, result.width, result.height, result.borrowed, result.x_height)

    def write_many(self, texts: Iterable[str], style: str | None, seed: int, controls: "Controls") -> Iterator["Ink"]:
        from ownhand_client.inks import from_message

        for result in self.client.write_many(
            texts, style=style or "", seed=seed, format="line", controls=asdict(controls)
        ):
            self.borrowed = "".join(dict.fromkeys(self.borrowed + result.borrowed))
            yield from_message(result.pages[0])

    def segment(self, ink: "Ink") -> "Segmented":
        import numpy as np

        from ownhand.segmentation.result import Segmented
        from ownhand_client.inks import from_message

        result = self.client.segment(ink)
        return Segmented(from_message(result.ink), np.array(result.letters, np.float32))

    def style_names(self) -> list[str]:
        """The built-in styles, then the writers who have one, if the key may list them."""
        from grpc import StatusCode

        from ownhand_client import ApiError

        names = list(self.client.catalog().styles)
        try:
            return names + [writer.name for writer in self.client.writers() if writer.style]
        except ApiError as error:
            if error.code != StatusCode.PERMISSION_DENIED:
                raise
            return names

    def learn(
        self, inks: Iterable["Ink"], writer: str | None, consent: str | None, progress: Callable[[float], None]
    ) -> tuple[str, "Report"]:
        """Add the ink to a writer, who is made if new, and train. Gives the version's name and the report.

        In the report a sample from an earlier call has the index -1.
        """
        from ownhand.style import Rejected, Report

        name = self._writer(writer, consent)
        places = {sample: place for place, sample in enumerate(self.client.add_samples(name, inks))}
        job = self.client.train(name, progress)
        found = job.report
        rejected = tuple(Rejected(places.get(item.sample, -1), item.text, item.reason) for item in found.rejected)
        return job.style, Report(found.words_used, rejected, dict(found.counts), found.thin, found.missing)

    def _writer(self, writer: str | None, consent: str | None) -> str:
        from grpc import StatusCode

        from ownhand_client import ApiError

        if not writer:
            raise OwnhandError("--server needs --writer ID, which says whose ink this is")
        writer = writer.removeprefix("writers/")
        try:
            return self.client.get_writer(f"writers/{writer}").name
        except ApiError as error:
            if error.code != StatusCode.NOT_FOUND:
                raise
        if not consent:
            raise OwnhandError(f"writers/{writer} is new, so give --consent with what they agreed to")
        return self.client.create_writer(consent, writer).name


def _page(page: "Page | None") -> dict[str, Any] | None:
    if page is None:
        return None
    fields = asdict(page)
    sides = (fields.pop("width"), fields.pop("height"))
    return fields | {"paper": "x".join(repr(float(side)) for side in sides if side is not None)}
