import gzip
import logging

import pytest

from patent_pipelines.errors import InputError, ParameterError
from patent_pipelines.sources.download.transfer import BLOCK
from tests.sources.download.hosts import noise, visible, zipped

BODY = zipped({"titles.txt": noise(10 * BLOCK)})
PACKED = gzip.compress(noise(1000))


@pytest.fixture
def get(host, fetch):
    """The bytes that arrive of a source with one file."""
    host.files["/titles.zip"] = BODY
    return lambda path="/titles.zip": fetch("cpc_scheme", {"cpc_scheme": path})[0].read_bytes()


@pytest.fixture
def interrupted(host, get, raw):
    """Three blocks have arrived."""
    host.tricks["/titles.zip"] = [3 * BLOCK, (404, {}, b"")]
    with pytest.raises(InputError):
        get()
    assert visible(raw) == []
    host.seen.clear()


def test_a_whole_file_is_not_asked_for_again(host, get, raw):
    assert get() == get() == BODY
    assert len(host.seen) == 1
    assert [path.name for path in (raw / "cpc_scheme").iterdir()] == ["titles.zip"]


def test_a_cut_copy_is_replaced(get, raw):
    get()
    (raw / "cpc_scheme" / "titles.zip").write_bytes(BODY[:1000])
    assert get() == BODY


def test_a_connection_may_break_often_while_the_file_grows(host, get):
    host.tricks["/titles.zip"] = [2 * BLOCK] + [None, 2 * BLOCK] * 4
    assert get() == BODY
    ranges = [f"bytes={blocks * BLOCK}-" for blocks in (2, 4, 6, 8, 10)]
    assert list(filter(None, host.asked("/titles.zip"))) == ranges


def test_a_connection_that_gives_nothing_is_given_up(host, get):
    host.tricks["/titles.zip"] = [10] * 9
    with pytest.raises(InputError, match=r"titles.zip keeps breaking. Run again to resume"):
        get()


def test_the_next_run_resumes(host, get, interrupted):
    assert get() == BODY
    assert host.asked("/titles.zip")[-1] == f"bytes={3 * BLOCK}-"


def test_two_versions_are_never_spliced(host, get, raw, interrupted):
    host.files["/titles.zip"] = changed = BODY[: 2 * BLOCK] + zipped({"new.txt": noise(BLOCK, 1)})
    assert get() == changed
    assert len(list((raw / "cpc_scheme").iterdir())) == 1


def test_a_server_that_ignores_ranges_gives_the_file_once(host, get, interrupted):
    host.ranges = False
    assert get() == BODY


@pytest.mark.parametrize(
    "page",
    [
        b"<!DOCTYPE html><p>Sign in",
        b"\xef\xbb\xbf\n<HTML>",
        b'<?xml version="1.0"?><!-- x --><html>',
    ],
)
def test_a_web_page_is_never_saved(host, get, raw, page):
    host.files["/inventory.csv"] = page
    with pytest.raises(InputError, match=r"web page, not with inventory.csv"):
        get("/inventory.csv")
    assert not list((raw / "cpc_scheme").iterdir())


def test_a_web_page_does_not_cost_what_has_arrived(host, get, interrupted):
    host.tricks["/titles.zip"] = [(200, {}, b"<html>Down for maintenance")]
    with pytest.raises(InputError, match="web page"):
        get()
    test_the_next_run_resumes(host, get, None)


@pytest.mark.parametrize(
    ("name", "body", "fault"),
    [
        ("a.zip", BODY[:500] + b"!" + BODY[501:], "titles.txt within it fails its CRC"),
        ("a.zip", BODY[:-40], "cannot be unpacked"),
        ("a.zip", b'{"error": "quota"}', "cannot be unpacked"),
        ("a.tar.gz", PACKED[:-20], "cannot be unpacked"),
        ("unnamed", PACKED[:500] + b"!" + PACKED[501:], "CRC check failed"),
        ("a.csv", b"", "it is empty"),
    ],
    ids=["flipped zip", "cut zip", "no zip", "cut gzip", "flipped gzip", "empty"],
)
def test_a_damaged_file_is_named_and_not_kept(host, get, raw, name, body, fault):
    host.files[f"/{name}"] = body
    with pytest.raises(InputError, match=f"{name} arrived damaged.*{fault}"):
        get(f"/{name}")
    assert not list((raw / "cpc_scheme").iterdir())


def test_retry_after_is_obeyed(host, get, waits):
    host.tricks["/titles.zip"] = [(429, {"Retry-After": 17}, b""), (503, {"Retry-After": 90}, b"")]
    assert get() == BODY
    assert waits == [17, 90]


def test_a_wait_of_days_ends_the_run(host, get, waits):
    host.tricks["/titles.zip"] = [(429, {"Retry-After": 30 * 86400}, b"")]
    with pytest.raises(InputError, match="a wait of 30 days"):
        get()
    assert (waits, len(host.seen)) == ([], 1)


def test_a_moved_file_names_its_parameter_and_stops_no_other_source(host, fetch, raw):
    host.files["/europat"] = PACKED
    with pytest.raises(InputError, match=r"404 Not Found. It may have moved.*urls.cpc_scheme\.$"):
        fetch("cpc_scheme+europat")
    assert visible(raw) == ["europat/europat"]


def test_a_host_that_is_down_is_named(host, get):
    host.__exit__()
    with pytest.raises(InputError, match=f"Cannot reach {host.url}/titles.zip"):
        get()


def test_progress_counts_megabytes(host, get, monkeypatch, caplog):
    monkeypatch.setattr("patent_pipelines.progress.FIRST_ESTIMATE_SECONDS", 0)
    host.files["/titles.zip"] = zipped({"titles.txt": noise(3_000_000)})
    with caplog.at_level(logging.INFO, "patent_pipelines"):
        get()
    assert "titles.zip: 1 of 3 MB, about" in caplog.text


def test_a_file_is_no_place_to_download_to(get, raw):
    raw.touch()
    with pytest.raises(ParameterError, match="needs a folder"):
        get()
