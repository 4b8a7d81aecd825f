"""An HTTP session that retries, waits when it is told to, and shows a key to one host alone."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import responses
from typing import Any
from urllib.parse import urljoin

import requests
from pydantic import SecretStr
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, Retry
from urllib3.exceptions import HTTPError

from patent_pipelines.errors import InputError, ParameterError
from patent_pipelines.progress import duration

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS, LONGEST_WAIT_SECONDS = 60, 3600

_REFUSED = "If it takes a key, check that it is still valid. Otherwise use a browser."
_REMEDIES = {401: _REFUSED, 403: _REFUSED, 404: "It may have moved.", 410: "It may have moved."}


class _Patience(Retry):
    def sleep_for_retry(self, response: BaseHTTPResponse) -> bool:
        if wait := self.get_retry_after(response):
            if wait > LONGEST_WAIT_SECONDS:
                raise InputError(f"The server asks for a wait of {duration(wait)}. Run again then.")
            logger.info("The server asks for a wait of %s.", duration(wait))
        return super().sleep_for_retry(response)


_RETRY = _Patience(
    total=6,
    connect=2,
    other=0,
    backoff_factor=2,
    status_forcelist=(408, 429, 500, 502, 503, 504),
    raise_on_status=False,
    retry_after_max=10**9,
)


class _Keyed(HTTPAdapter):
    def __init__(self, key: SecretStr) -> None:
        super().__init__(max_retries=_RETRY)
        self._key = key

    def send(self, request: requests.PreparedRequest, *args: Any, **kwargs: Any) -> Any:
        # A redirect is built from the original request, which must therefore never hold the key.
        keyed = request.copy()
        keyed.headers["X-API-KEY"] = self._key.get_secret_value().strip()
        return super().send(keyed, *args, **kwargs)


def connect() -> requests.Session:
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=_RETRY))
    return session


def entrust(session: requests.Session, key: SecretStr, url: str) -> None:
    """From now on `session` sends `key` to the scheme, host and port of `url`, and no other."""
    session.mount(urljoin(url, "/"), _Keyed(key))


def checked_key(key: SecretStr | None) -> SecretStr:
    if key is None:
        raise ParameterError(
            "The USPTO's files need a key from data.uspto.gov. Set USPTO_API_KEY, or write "
            "`uspto: {api_key: KEY}` in conf/local/credentials.yml. patentsview needs none."
        )
    # The HTTP library would refuse such a header too, but quote it.
    if not re.fullmatch(r"[!-~]+", key.get_secret_value().strip()):
        raise ParameterError("The USPTO's key holds a space or an odd character. Copy it again.")
    return key


@contextmanager
def explained(url: str) -> Iterator[None]:
    """Name a failure to fetch `url`. No word of the server's is repeated: it may echo a key."""
    try:
        yield
    except requests.HTTPError as error:
        status = getattr(error.response, "status_code", 0)
        answer = f"{status} {responses.get(status, '')}".strip()
        remedy = _REMEDIES.get(status, "Run again later.")
        raise InputError(f"{url} answers {answer}. {remedy}") from None
    except (requests.RequestException, HTTPError) as error:
        raise InputError(
            f"Cannot reach {url} ({type(error).__name__}). Check the network and any proxy."
        ) from None
