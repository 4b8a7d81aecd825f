import hashlib
import json
import logging
import traceback
from datetime import date, timedelta
from typing import get_args

import pytest

from patent_pipelines.errors import InputError, ParameterError
from patent_pipelines.sources.download.connection import connect
from patent_pipelines.sources.download.listings import weekly_files
from patent_pipelines.sources.download.options import DownloadOptions, SourceName, Urls
from patent_pipelines.sources.download.remote import Remote
from patent_pipelines.sources.download.sources import SOURCES
from tests.builders import SHARED, needs_shared
from tests.sources.download.hosts import KEY, visible, zipped

WEEK = {"ipg100105.zip": "2010-01-05"}


def test_every_source_and_every_url_is_in_the_table():
    assert set(SOURCES) == set(get_args(SourceName))
    assert sorted(url for s in SOURCES.values() for url in s.urls) == sorted(Urls.model_fields)


@pytest.mark.parametrize("source", ["uspto_grants", "uspto_applications"])
def test_each_week_within_the_dates_comes_once_at_its_highest_revision(host, fetch, raw, source):
    host.key = KEY
    days = {
        "ipg091229.zip": "2009-12-29",
        "ipg100105_r9.zip": "2010-01-05",
        "ipg100105_r10.zip": "2010-01-05",
        **WEEK,
        "grant.dtd": "2010-01-06",
        "ipg100112.zip": "2010-01-12",
        "ipg100119.zip": "2010-01-19",
    }
    host.list_weeks(days, product=f"/{source}")
    for _ in range(2):
        paths = fetch(source, first_date="2010-01-05", last_date="2010-01-12")
    assert visible(raw) == [f"{source}/ipg100105_r10.zip", f"{source}/ipg100112.zip"]
    assert [path.read_bytes() for path in paths] == [zipped({"week.xml": p.name}) for p in paths]
    assert [path for path, _ in host.seen if "files" in path] == ["/files/2", "/files/5"]


@pytest.fixture
def replayed(host):
    """The weekly files of the real listing, with its links turned to `host`."""
    listing = (SHARED / "formats" / "uspto_odp_api" / "get_bulk_product.json").read_bytes()
    host.files["/PTGRXML"] = listing.replace(b"https://api.uspto.gov", host.url.encode())
    with connect() as session:
        yield lambda **dates: weekly_files(session, f"{host.url}/PTGRXML", DownloadOptions(**dates))


@needs_shared
def test_the_real_listing_gives_every_tuesday_of_the_papers_years(replayed):
    tuesdays = [date(2010, 1, 5) + timedelta(weeks=week) for week in range(104)]
    assert [file.name for file in replayed()] == [f"ipg{day:%y%m%d}.zip" for day in tuesdays]
    assert round(sum(file.size for file in replayed()) / 1e9) == 8


@needs_shared
def test_the_real_listing_gives_reissues_and_their_own_links(host, replayed):
    files = replayed(first_date="2026-01", last_date="2026-01")
    names = ["ipg260106_r2.zip", "ipg260113_r1.zip", "ipg260120.zip", "ipg260127.zip"]
    assert [file.name for file in files] == names
    assert files[0].url == f"{host.url}/api/v1/datasets/products/files/PTGRXML/2026/{names[0]}"


def test_a_listed_size_is_rounded_but_still_catches_a_short_file(tmp_path):
    with (tmp_path / "week").open("wb") as sparse:
        sparse.truncate(147_191_029)
    assert Remote("week", "", 147_191_020).is_in(tmp_path)
    assert not Remote("week", "", 147_191_120).is_in(tmp_path)


def test_a_week_of_the_wrong_size_costs_only_itself(host, fetch, raw):
    host.list_weeks(WEEK | {"ipg100112.zip": "2010-01-12"})
    host.files["/files/0"] = zipped({"week.xml": ""})
    with pytest.raises(InputError, match=r"ipg100105.zip arrived damaged.*114 bytes, and 127 are"):
        fetch("uspto_grants")
    assert visible(raw) == ["uspto_grants/ipg100112.zip"]


def test_dates_without_a_week_are_told_what_there_is(host, fetch):
    host.list_weeks(WEEK)
    with pytest.raises(InputError, match="Its weeks run from 2010-01-05 to 2010-01-05"):
        fetch("uspto_grants", first_date=1999, last_date=1999)


@pytest.mark.parametrize("answer", [b"<html>Sign in</html>", b'{"count": 0}', b"[]"])
def test_an_answer_that_is_no_listing_is_named(host, fetch, answer):
    host.files["/uspto_grants"] = answer
    with pytest.raises(InputError, match="uspto_grants does not answer with a list of files"):
        fetch("uspto_grants")


@pytest.mark.parametrize("name", ["../x.zip", "{}/x.zip", r"..\x.zip", "C:x.zip", ".x.zip"])
def test_a_listed_name_cannot_leave_the_folder(host, fetch, tmp_path, name):
    host.list_weeks({name.format(tmp_path): "2010-01-05"})
    with pytest.raises(InputError, match="is no plain file name"):
        fetch("uspto_grants")
    assert not list(tmp_path.rglob("*x.zip*"))


@pytest.mark.parametrize("way", ["redirect", "link"])
def test_another_host_never_sees_the_key(host, other, fetch, way):
    host.key = KEY
    host.list_weeks(WEEK, files_at=other)
    if way == "redirect":
        host.list_weeks(WEEK)
        host.tricks["/files/0"] = [(302, {"Location": f"{other.url}/files/0"}, b"")]
    assert fetch("uspto_grants")[0].exists()
    assert len(other.seen) == 1
    assert KEY not in str(other.seen[0][1])


def test_the_key_follows_a_redirect_within_its_host_and_serves_no_other_source(host, fetch):
    host.list_weeks(WEEK, product="/moved")
    host.tricks["/uspto_grants"] = [(301, {"Location": "/moved"}, b"")]
    host.files["/europat"] = b"pairs"
    fetch("uspto_grants+europat", key=f"{KEY}\n")
    assert [headers["X-API-KEY"] for _, headers in host.seen] == [KEY, KEY, KEY, None]


@pytest.mark.parametrize(
    ("key", "message"), [(KEY, "403 Forbidden.*still valid"), (f"{KEY}\nx", "odd character")]
)
def test_no_log_or_error_holds_a_refused_key(host, fetch, caplog, key, message):
    host.key = "another"
    with (
        caplog.at_level(logging.DEBUG),
        pytest.raises((InputError, ParameterError), match=message) as raised,
    ):
        fetch("uspto_grants", key=key)
    assert KEY not in caplog.text + "".join(traceback.format_exception(raised.value))


def test_a_missing_key_is_named_before_anything_is_fetched(host, fetch):
    with pytest.raises(ParameterError, match=r"USPTO_API_KEY.*conf/local/credentials.yml"):
        fetch("europat+uspto_grants", key=None)
    assert not host.seen


@pytest.fixture
def inpi(host, fetch):
    def run(names, served=b"title\n"):
        lfs = {"oid": hashlib.sha256(b"title\n").hexdigest()}
        entries = [{"type": "file", "path": name, "size": 6, "lfs": lfs} for name in names]
        host.files["/api/datasets/a/b/tree/main"] = json.dumps(entries).encode()
        host.files |= {f"/datasets/a/b/resolve/main/{name}": served for name in names}
        paths = fetch("inpi_cls", {"inpi_cls": "/api/datasets/a/b/tree/main"})
        return [path.name for path in paths]

    return run


def test_inpi_cls_is_the_papers_table_or_else_every_table_and_states_its_licence(inpi, caplog):
    assert inpi(["README.md", "inpi_new_final.csv", "old.csv"]) == ["inpi_new_final.csv"]
    assert inpi([".gitattributes", "data/test.csv", "train.csv"]) == ["data_test.csv", "train.csv"]
    assert "CC BY-NC-SA 3.0, which allows NON-COMMERCIAL use only" in caplog.text


def test_a_listed_checksum_is_checked(inpi, raw):
    with pytest.raises(InputError, match=r"train.csv arrived damaged.*its sha256 is"):
        inpi(["train.csv"], served=b"tilte\n")
    assert visible(raw) == []


def test_inpi_cls_may_be_given_as_one_file(host, fetch):
    host.files["/inpi_cls"] = b"title\n"
    assert fetch("inpi_cls")[0].read_bytes() == b"title\n"
