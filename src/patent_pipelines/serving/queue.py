"""Bound the memory of many clients' large requests, by reading only a few at a time."""

from collections.abc import Collection
from contextlib import suppress

import anyio
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from patent_pipelines.parallel import spans

SMALL_BODY = 128 << 10
SENDING_SECONDS = 60


class LargeRequestQueue:
    """A body that waits its turn stays with its client.

    Small requests do not wait, unless they go to the `packed` paths, where they may unpack.
    """

    def __init__(self, app: ASGIApp, places: int, largest: int, packed: Collection[str]) -> None:
        self._packed = packed
        self._app, self._places, self._largest = app, anyio.Semaphore(places), largest

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        length = int(headers.get("content-length", 0))
        # One that is known to be too large is refused at once.
        large = (
            length > SMALL_BODY
            or "transfer-encoding" in headers
            or scope.get("path") in self._packed
        )
        if length > self._largest or not large:
            return await self._app(scope, receive, send)
        async with self._places:
            deadline = anyio.current_time() + SENDING_SECONDS

            async def receive_in_time() -> Message:
                with anyio.CancelScope(deadline=deadline):
                    return await receive()
                raise HTTPException(408, f"The request was not sent within {SENDING_SECONDS} s.")

            async def send_in_time(message: Message) -> None:
                """In pieces, since the server would take one whole and hold it for ever."""
                body = message.get("body", b"")
                with anyio.fail_after(SENDING_SECONDS):
                    for span in spans(len(body), SMALL_BODY):
                        more = span.stop < len(body) or message.get("more_body", False)
                        await send({**message, "body": body[span], "more_body": more})

            with suppress(TimeoutError):
                await self._app(scope, receive_in_time, send_in_time)
        return None
