"""Loopback servers that stand in for the public hosts, and what they serve."""

import hashlib
import io
import json
import random
import re
import socket
import zipfile
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from patent_pipelines.sources.download.options import Urls

KEY = "k3y-that-must-stay-secret"


class Host(ThreadingHTTPServer):
    """It serves `files`, by range too. `tricks` lists what a path's next requests get instead.

    A trick is (status, headers, body), or the number of bytes after which the connection breaks.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.tricks, self.seen = {}, defaultdict(list), []
        self.key, self.ranges = None, True
        Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that resumes hangs up on the first answer."""

    def urls(self, **paths):
        """Every URL leads here, so that no test can reach a public host."""
        return {name: self.url + paths.get(name, f"/{name}") for name in Urls.model_fields}

    def asked(self, path, header="Range"):
        return [headers.get(header) for seen, headers in self.seen if seen == path]

    def list_weeks(self, days, files_at=None, product="/uspto_grants"):
        """`days` gives the date of each file name. Each file holds its own name."""
        files_at, entries = files_at or self, []
        for number, (name, day) in enumerate(days.items()):
            files_at.files[f"/files/{number}"] = body = zipped({"week.xml": name})
            entries.append(
                {
                    "fileName": name,
                    "fileSize": len(body),
                    "fileDataFromDate": day,
                    "fileTypeText": "Data" if name.endswith(".zip") else "Document",
                    "fileDownloadURI": f"{files_at.url}/files/{number}",
                }
            )
        listing = {"bulkDataProductBag": [{"productFileBag": {"fileDataBag": entries}}]}
        self.files[product] = json.dumps(listing).encode()

    def list_record(self, record, tables):
        """A Zenodo record of PatentsView `tables`, each a list of rows that opens with a header."""
        entries = []
        for name, rows in tables.items():
            lines = ("\t".join(f'"{cell}"' for cell in row.split("|")) + "\n" for row in rows)
            self.files[f"/{name}/content"] = body = zipped({f"{name}.tsv": "".join(lines)})
            entries.append(
                {
                    "key": f"{name}.tsv.zip",
                    "size": len(body),
                    "checksum": f"md5:{hashlib.md5(body).hexdigest()}",
                    "links": {"self": f"{self.url}/{name}/content"},
                }
            )
        self.files[f"/{record}"] = json.dumps({"files": entries}).encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host, path = self.server, self.path.partition("?")[0]
        host.seen.append((path, self.headers))
        trick = host.tricks[path].pop(0) if host.tricks[path] else None
        status, headers, body = trick if isinstance(trick, tuple) else self._answer(host, path)
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[:trick] if isinstance(trick, int) else body)

    def _answer(self, host, path):
        if host.key and self.headers["X-API-KEY"] != host.key:
            return 403, {}, f"Unknown key {self.headers['X-API-KEY']}".encode()
        if (body := host.files.get(path)) is None:
            return 404, {}, b"<html>Not found</html>"
        headers = {"ETag": f'"{hashlib.md5(body).hexdigest()}"'}
        if host.ranges and (asked := re.fullmatch(r"bytes=(\d+)-", self.headers["Range"] or "")):
            span = f"bytes {asked[1]}-{len(body) - 1}/{len(body)}"
            return 206, headers | {"Content-Range": span}, body[int(asked[1]) :]
        return 200, headers, body

    def log_message(self, *_):
        pass


@pytest.fixture
def host(monkeypatch):
    resolve = socket.getaddrinfo

    def loopback_only(name, *args, **kwargs):
        assert name == "127.0.0.1", f"a test asked for {name}"
        return resolve(name, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("USPTO_API_KEY", raising=False)
    with Host() as server:
        yield server


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return packed.getvalue()


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def visible(folder):
    """The files that `ingest` would look at."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(p.as_posix() for p in paths if not any(part[0] == "." for part in p.parts))


def publish_patentsview(host):
    """A grant of 2010 that cites one of 1991, one of 2011, and one of 2012."""
    patents = [
        "patent_id|patent_type|patent_date|patent_title|wipo_kind|num_claims|withdrawn",
        "5000001|utility|1991-03-19|Old plough|A|1|0",
        "7700001|utility|2010-04-20|Plough|B2|1|0",
        "8000001|utility|2011-08-16|Cell|B1|1|0",
        "8100001|utility|2012-01-24|Late|B2|1|0",
    ]
    codes = {5000001: "A01B3/00", 7700001: "A01B15/02", 8000001: "H01M4/02", 8100001: "G06F3/01"}
    tables = {
        "g_patent": patents,
        "g_patent_abstract": ["patent_id|patent_abstract", "7700001|It turns soil."],
        "g_cpc_current": [
            "patent_id|cpc_sequence|cpc_group",
            *(f"{number}|0|{code}" for number, code in codes.items()),
        ],
        "g_us_patent_citation": [
            "patent_id|citation_sequence|citation_patent_id|wipo_kind",
            "7700001|0|5000001|A",
        ],
    }
    host.list_record("patentsview", tables)
    for record, table, columns, cells in [
        ("claims", "g_claims", "claim_sequence|claim_text", "0|1. A plough."),
        ("summaries", "g_brf_sum_text", "summary_text", "Summary."),
        ("descriptions", "g_detail_desc_text", "description_text", "Detail."),
    ]:
        years = {
            f"{table}_{year}": [f"patent_id|{columns}", f"{number}|{cells}"]
            for year, number in {2010: 7700001, 2011: 8000001}.items()
        }
        host.list_record(f"patentsview_{record}", years)
