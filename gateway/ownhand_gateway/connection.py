"""An HTTP connection. uvicorn's own takes a request's headers at any length and any pace, before any key is seen."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEAD_BYTES = 64 << 10
_PIECE = 16 << 10
_TOO_LARGE = b"HTTP/1.1 431 Request Header Fields Too Large\r\ncontent-length: 0\r\nconnection: close\r\n\r\n"


class Connection(HttpToolsProtocol):
    _held = 0
    """Bytes received since the parser last passed anything on."""
    _patience: asyncio.TimerHandle

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_request()

    def connection_lost(self, exc: Exception | None) -> None:
        self._patience.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes | memoryview) -> None:
        for start in range(0, len(data), _PIECE):
            if self.transport.is_closing():
                return
            piece = data[start : start + _PIECE]
            self._held += len(piece)
            super().data_received(piece)
            if self._held > MAX_HEAD_BYTES:
                self.transport.write(_TOO_LARGE)
                self.transport.close()

    def on_headers_complete(self) -> None:
        self._held = 0
        super().on_headers_complete()
        self._patience.cancel()

    def on_body(self, body: bytes) -> None:
        self._held = 0
        super().on_body(body)

    def on_response_complete(self) -> None:
        if not self.pipeline:
            self._await_request()
        super().on_response_complete()

    def _await_request(self) -> None:
        """Unlike uvicorn's timer, this one is not put off by a trickle of bytes."""
        self._patience = self.loop.call_later(self.timeout_keep_alive, self.transport.close)
