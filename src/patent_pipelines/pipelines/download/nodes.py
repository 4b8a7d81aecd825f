from functools import partial

from patent_pipelines.datasets.downloads import Fetch
from patent_pipelines.sources.download.fetch import download
from patent_pipelines.sources.download.options import DownloadOptions


def download_sources(options: DownloadOptions) -> Fetch:
    return partial(download, options)
