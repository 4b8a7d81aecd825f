"""Bound the memory of many clients' large requests, by reading only a few at a time."""

import anyio
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

SMALL_BODY = 128 << 10
SENDING_SECONDS = 60


class LargeRequestQueue:
    """A body that waits its turn stays with its client. Small requests do not wait."""

    def __init__(self, app: ASGIApp, places: int, largest: int) -> None:
        self._app, self._places, self._largest = app, anyio.Semaphore(places), largest

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        length = int(headers.get("content-length", 0))
        # One that is known to be too large is refused at once.
        if not (SMALL_BODY < length <= self._largest or "transfer-encoding" in headers):
            return await self._app(scope, receive, send)
        async with self._places:
            deadline = anyio.current_time() + SENDING_SECONDS

            async def receive_in_time() -> Message:
                with anyio.CancelScope(deadline=deadline):
                    return await receive()
                raise HTTPException(408, f"The request was not sent within {SENDING_SECONDS} s.")

            async def send_in_time(message: Message) -> None:
                with anyio.fail_after(SENDING_SECONDS):
                    await send(message)

            return await self._app(scope, receive_in_time, send_in_time)
