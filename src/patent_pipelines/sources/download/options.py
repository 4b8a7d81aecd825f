"""The parameters of `download`."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, HttpUrl, model_validator

from patent_pipelines.options import FirstDay, Joined, LastDay, Options

SourceName = Literal[
    "hupd_sample",
    "cpc_scheme",
    "ipc_scheme",
    "patentsview",
    "uspto_grants",
    "uspto_applications",
    "inpi_cls",
    "europat",
]


Url = Annotated[str, AfterValidator(lambda text: str(HttpUrl(text)))]

_CPC = "https://www.cooperativepatentclassification.org/sites/default/files/cpc/bulk"
_IPC = "https://www.wipo.int/classifications/data/ipc/ITSupport_and_download_area/20260101"
_HUB = "https://huggingface.co"
_USPTO = "https://api.uspto.gov/api/v1/datasets/products"
_ZENODO = "https://zenodo.org/api/records"


class Urls(Options):
    """Where each file, or each list of files, is published."""

    hupd_sample: Url = f"{_HUB}/datasets/HUPD/hupd/resolve/main/data/sample-jan-2016.tar.gz"
    cpc_scheme: Url = f"{_CPC}/CPCTitleList202608.zip"
    ipc_scheme: Url = f"{_IPC}/MasterFiles/ipc_scheme_20260101.zip"
    ipc_inventory: Url = (
        f"{_IPC}/IPC_symbol_inventory/20260101_inventory_of_IPC_ever_used_symbols.csv"
    )
    patentsview: Url = f"{_ZENODO}/15058362"
    patentsview_claims: Url = f"{_ZENODO}/15062183"
    patentsview_summaries: Url = f"{_ZENODO}/15062198"
    patentsview_descriptions: Url = f"{_ZENODO}/15062212"
    uspto_grants: Url = f"{_USPTO}/PTGRXML"
    uspto_applications: Url = f"{_USPTO}/APPXML"
    inpi_cls: Url = f"{_HUB}/api/datasets/ZoeYou/INPI-CLS/tree/main"
    europat: Url = "https://object.pouta.csc.fi/OPUS-EuroPat/v3/tmx/en-fr.tmx.gz"


class DownloadOptions(Options):
    """The dates, both included, apply to PatentsView and to the USPTO's weekly files."""

    sources: Joined[SourceName] = Field(
        default=("hupd_sample", "cpc_scheme", "ipc_scheme"), min_length=1
    )
    first_date: FirstDay = date(2010, 1, 1)
    last_date: LastDay = date(2011, 12, 31)
    patentsview_texts: Joined[Literal["claims", "description"]] = ("claims", "description")
    urls: Urls = Urls()

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.first_date > self.last_date:
            raise ValueError(
                f"download.first_date ({self.first_date}) is after download.last_date "
                f"({self.last_date}). Give both"
            )
        return self
