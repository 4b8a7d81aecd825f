import gzip
import os
import subprocess
import sys

import pandas as pd
import pytest

from tests.sources.download.hosts import (  # noqa: F401
    KEY,
    host,
    publish_patentsview,
    visible,
    zipped,
)


@pytest.fixture
def server(host):  # noqa: F811
    host.list_weeks({"ipg100105.zip": "2010-01-05"})
    return host


@pytest.fixture
def download(project, server):
    def run(*arguments, paths=None, **params):
        urls = {f"download__urls__{name}": url for name, url in server.urls(**paths or {}).items()}
        return project.run("--pipeline", "download", *arguments, **urls, **params)

    return run


def write_credentials(project, text=f"uspto:\n  api_key: {KEY}\n"):
    (project.folder / "conf" / "local" / "credentials.yml").write_text(text)


def holding_the_key(folder):
    return [p.name for p in folder.rglob("*") if p.is_file() and KEY.encode() in p.read_bytes()]


def test_the_first_step_is_hupd_and_both_schemes_and_says_nothing_of_the_demo(
    project, server, download, caplog
):
    files = {
        "hupd_sample": ("/sample.tar.gz", gzip.compress(b"applications")),
        "cpc_scheme": ("/cpc.zip", zipped({"a.txt": "titles"})),
        "ipc_scheme": ("/ipc.zip", zipped({"a.xml": "titles"})),
        "ipc_inventory": ("/ever.csv", b"A;19680901;-"),
    }
    server.files |= dict(files.values())
    for _ in range(2):
        download(paths={name: path for name, (path, _) in files.items()})
        (project.data / "01_raw" / "cpc_scheme" / "cpc.zip").rename(project.folder / "moved")
    assert visible(project.data / "01_raw") == [
        "hupd_sample/sample.tar.gz",
        "ipc_scheme/ever.csv",
        "ipc_scheme/ipc.zip",
    ]
    assert [len(server.asked(path)) for path, _ in files.values()] == [1, 2, 1, 1]
    run = project.runs("download")[-1]
    assert run.info.status == "FINISHED"
    assert run.data.params["last_date"] == "2011-12-31"
    assert "synthetic" not in run.data.tags
    assert "SYNTHETIC" not in caplog.text


@pytest.mark.parametrize("place", ["credentials", "environment"])
def test_the_key_reaches_the_uspto_and_no_record(project, server, download, monkeypatch, place):
    server.key = KEY
    if place == "credentials":
        write_credentials(project)
    monkeypatch.setenv("USPTO_API_KEY", KEY if place == "environment" else "outranked")
    download("--env", "paper", download__sources="uspto_grants", source="new/folder")
    assert visible(project.folder / "new" / "folder") == ["uspto_grants/ipg100105.zip"]
    server.key = "renewed"
    message = download(download__sources="uspto_grants", fails=True)
    assert "403 Forbidden" in message
    assert "403 Forbidden" in project.runs("download")[0].data.tags["error"]
    assert KEY not in message
    assert holding_the_key(project.data) == []


@pytest.mark.parametrize("text", [KEY, f"uspto: {KEY}", f'uspto: {{api_key: "{KEY}', f"a: *{KEY}"])
def test_miswritten_credentials_are_explained_and_not_quoted(project, download, text):
    write_credentials(project, text)
    message = download(download__sources="uspto_grants", fails=True)
    assert "uspto: {api_key: KEY}" in message
    assert KEY not in message
    assert holding_the_key(project.data) == []


def test_a_key_tried_as_a_parameter_is_not_recorded(project, download, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["kedro", "--params", f"download.api_key={KEY},seed=1"])
    assert KEY not in download(download__api_key=KEY, fails=True)
    assert project.runs("download")[0].data.tags["command"].endswith("api_key=***,seed=1")
    assert holding_the_key(project.data) == []


def test_kedro_viz_shows_the_pipeline_and_not_the_key(project):
    write_credentials(project)
    command = [sys.executable, "-m", "kedro", "viz", "build", "--include-previews"]
    environment = os.environ | {"USPTO_API_KEY": KEY}
    done = subprocess.run(command, cwd=project.folder, env=environment, capture_output=True)
    assert "download_sources" in (project.folder / "build/api/pipelines/download").read_text()
    assert KEY.encode() not in done.stdout + done.stderr
    assert holding_the_key(project.folder) == ["credentials.yml"]


def test_patentsviews_cut_is_what_ingest_reads(project, server, download):
    publish_patentsview(server)
    download(download__sources="patentsview")
    assert (project.data / "cache" / "patentsview" / "g_patent.tsv.zip").exists()
    project.run("--pipeline", "ingest")
    corpus = pd.read_parquet(project.data / "02_intermediate" / "corpus")
    assert sorted(corpus["id"]) == ["US7700001B2", "US8000001B1"]


def test_download_runs_alone(project, server):
    urls = {f"download__urls__{name}": url for name, url in server.urls().items()}
    assert "by itself" in project.run("--pipelines", "download,ingest", fails=True, **urls)
