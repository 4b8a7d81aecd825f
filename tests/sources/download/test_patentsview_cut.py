import pandas as pd
import pytest

from patent_pipelines.cache import Cache
from patent_pipelines.errors import InputError
from tests.sources.download.hosts import publish_patentsview, visible

STEM = "patentsview/grants_2010-01-01_2011-12-31_claims_description"


@pytest.fixture(autouse=True)
def release(host):
    publish_patentsview(host)


def test_the_cut_has_the_grants_within_the_dates_and_the_codes_that_they_cite(fetch, raw):
    documents, cited = map(pd.read_parquet, fetch("patentsview"))
    assert visible(raw) == [f"{STEM}.cited_codes.parquet", f"{STEM}.parquet"]
    assert list(documents["id"]) == ["US7700001B2", "US8000001B1"]
    plough = documents.iloc[0]
    assert list(plough[["title", "abstract", "claims", "description"]]) == [
        "Plough",
        "It turns soil.",
        "1. A plough.",
        "Summary.\nDetail.",
    ]
    assert [list(plough[name]) for name in ("cpc", "cites")] == [["A01B15/02"], ["US5000001A"]]
    assert [(row.id, list(row.cpc)) for row in cited.itertuples()] == [("US5000001A", ["A01B3/00"])]


def test_another_cut_reuses_the_tables_and_the_same_cut_needs_nothing(host, fetch, raw, tmp_path):
    cache = Cache(tmp_path / "cache")
    fetch("patentsview", cache=cache, last_date=2010, patentsview_texts="claims")
    assert len(list(raw.glob("patentsview/*"))) == 2
    assert host.asked("/g_detail_desc_text_2010/content") == []
    paths = fetch("patentsview", cache=cache, first_date=2011, patentsview_texts="")
    assert list(pd.read_parquet(paths[0])["title"]) == ["Cell"]
    assert len(host.asked("/g_patent/content")) == 1
    host.seen.clear()
    assert fetch("patentsview", first_date=2011, patentsview_texts="") == paths
    assert not host.seen


def test_a_year_that_the_release_lacks_is_named_before_any_table_is_fetched(host, fetch):
    with pytest.raises(InputError, match=r"lists no g_claims_2012.tsv.zip"):
        fetch("patentsview", last_date=2012)
    assert not any("content" in path for path, _ in host.seen)


def test_dates_without_a_grant_leave_no_cut(fetch, raw):
    with pytest.raises(InputError, match="no grant from 2000-01-01 to 2000-12-31"):
        fetch("patentsview", first_date=2000, last_date=2000, patentsview_texts="")
    assert visible(raw) == []
