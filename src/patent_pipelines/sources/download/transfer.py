"""Copy one published file, from wherever an earlier attempt stopped."""

import io
import logging
import os
import re
from pathlib import Path
from typing import IO

import requests
from smart_open import http
from urllib3.exceptions import HTTPError

from patent_pipelines.errors import InputError
from patent_pipelines.progress import Progress
from patent_pipelines.sources.download.connection import TIMEOUT_SECONDS, explained
from patent_pipelines.sources.download.remote import Remote
from patent_pipelines.storage import fingerprint

logger = logging.getLogger(__name__)

MB, BLOCK = 10**6, 1 << 16
FRUITLESS_ATTEMPTS = 3
"""A connection may break any number of times, so long as the file grows."""

_WEB_PAGE = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(!doctype\s+html|html|head|body)\b",
    re.IGNORECASE | re.DOTALL,
)


class DamagedDownloadError(InputError):
    """One file is bad, and the others of its source may be sound."""


def transfer(session: requests.Session, remote: Remote, folder: Path) -> None:
    """The file is hidden, and so not ingested, until it is whole and checked."""
    with explained(remote.url):
        draft = _persist(session, remote, folder)
    if fault := remote.fault(draft):
        draft.unlink()
        raise DamagedDownloadError(
            f"{remote.name} arrived damaged and was not kept: {fault}. Run again. "
            "If that recurs, the published file is at fault."
        )
    draft.replace(folder / remote.name)


def _persist(session: requests.Session, remote: Remote, folder: Path) -> Path:
    longest = fruitless = 0
    while fruitless < FRUITLESS_ATTEMPTS:
        try:
            return _attempt(session, remote, folder)
        except HTTPError:  # A break in the body. The session retries all that comes before it.
            size = sum(draft.stat().st_size for draft in _drafts(remote, folder))
            logger.info("%s: the connection broke at %d MB.", remote.name, size // MB)
            longest, fruitless = max(longest, size), 0 if size > longest else fruitless + 1
    raise InputError(f"The connection to {remote.url} keeps breaking. Run again to resume.")


def _attempt(session: requests.Session, remote: Remote, folder: Path) -> Path:
    with http.SeekableBufferedInputBase(
        remote.url, buffer_size=BLOCK, session=session, timeout=TIMEOUT_SECONDS
    ) as stream:
        if _WEB_PAGE.match(head := stream.read(BLOCK)):
            raise InputError(
                f"{remote.url} answers with a web page, not with {remote.name}. "
                "It may have moved, or want a sign-in."
            )
        # The draft is named after the version on the server, so that two are never spliced.
        headers = getattr(stream.response, "headers", {})
        version = [*map(headers.get, ("ETag", "Last-Modified", "Content-Length")), head]
        draft = folder / f".{remote.name}.{fingerprint(version)[:8]}.partial"
        for outdated in set(_drafts(remote, folder)) - {draft}:
            outdated.unlink()
        with draft.open("ab") as copy:
            if copy.tell() <= len(head):
                copy.write(head[copy.tell() :])
            try:
                stream.seek(copy.tell())
            except io.UnsupportedOperation:
                logger.info("%s: the server cannot resume, so it starts again.", remote.name)
                copy.truncate(0)
            else:
                _copy(stream, copy, remote)
                return draft
    return _attempt(session, remote, folder)


def _copy(stream: http.SeekableBufferedInputBase, copy: IO[bytes], remote: Remote) -> None:
    done = copy.tell() // MB
    progress = Progress(remote.name, (remote.size or stream.content_length) // MB, "MB", done)
    while block := stream.read(BLOCK):
        copy.write(block)
        if copy.tell() // MB > done:
            progress.advance()
            done += 1
    copy.flush()
    os.fsync(copy.fileno())


def _drafts(remote: Remote, folder: Path) -> list[Path]:
    return list(folder.glob(f".{remote.name}.????????.partial"))
