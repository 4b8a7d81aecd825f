"""The public sources that `download` knows."""

from collections.abc import Callable
from dataclasses import dataclass

import requests

from patent_pipelines.sources.download import patentsview
from patent_pipelines.sources.download.listings import inpi_files, weekly_files
from patent_pipelines.sources.download.options import DownloadOptions, SourceName
from patent_pipelines.sources.download.remote import Remote


@dataclass(frozen=True)
class Source:
    """`urls` names fields of `options.Urls`: the files themselves, or what `listed` reads.

    A `keyed` source takes the USPTO's key. The files of one that is `cut` are not input themselves.
    """

    urls: tuple[str, ...]
    listed: Callable[[requests.Session, str, DownloadOptions], list[Remote]] | None = None
    terms: str | None = None
    keyed: bool = False
    cut: bool = False

    def files(self, session: requests.Session, options: DownloadOptions) -> list[Remote]:
        urls = [getattr(options.urls, name) for name in self.urls]
        return self.listed(session, urls[0], options) if self.listed else list(map(Remote.at, urls))


SOURCES: dict[SourceName, Source] = {
    "hupd_sample": Source(
        ("hupd_sample",),
        terms="Accounts of HUPD's licence differ: read its data set card before commercial use.",
    ),
    "cpc_scheme": Source(("cpc_scheme",)),
    "ipc_scheme": Source(("ipc_scheme", "ipc_inventory")),
    "patentsview": Source(
        ("patentsview", *patentsview.YEARLY),
        patentsview.tables,
        terms="PatentsView is under CC BY 4.0: credit the USPTO.",
        cut=True,
    ),
    "uspto_grants": Source(("uspto_grants",), weekly_files, keyed=True),
    "uspto_applications": Source(("uspto_applications",), weekly_files, keyed=True),
    "inpi_cls": Source(
        ("inpi_cls",),
        inpi_files,
        terms="INPI-CLS is under CC BY-NC-SA 3.0, which allows NON-COMMERCIAL use only.",
    ),
    "europat": Source(("europat",)),
}
