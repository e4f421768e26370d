"""Connections that cannot be held for ever. Uvicorn times only the pause between requests."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from .limits import MAX_HEADER_BYTES, REQUEST_SECONDS


class TimedConnection(HttpToolsProtocol):
    """Is cut unless a whole request arrives within `seconds` of its opening or its last answer."""

    seconds = REQUEST_SECONDS
    _timer: asyncio.TimerHandle
    _header_bytes: int | None = 0  # None while a body is arriving

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_timer()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._header_bytes is not None:
            self._header_bytes += len(data)
        super().data_received(data)
        if (self._header_bytes or 0) > MAX_HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response("The request's headers are too long.")

    def on_headers_complete(self) -> None:
        self._header_bytes = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._header_bytes = 0
        super().on_message_complete()

    def on_response_complete(self) -> None:
        self._timer.cancel()
        self._start_timer()
        super().on_response_complete()

    def _start_timer(self) -> None:
        self._timer = self.loop.call_later(self.seconds, self._time_out)

    def _time_out(self) -> None:
        request = self.cycle
        being_scored = request and not request.more_body and not request.response_complete
        if being_scored and not self.flow.write_paused:  # The wait is not the client's doing.
            self._start_timer()
        else:
            self.transport.abort()  # Closing would wait for a client that does not read.
