import gzip
import io
import json
import os
import shutil
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor, wait

import anyio
import pandas as pd
import psutil
import pytest
import requests
from playwright.sync_api import expect, sync_playwright
from starlette.exceptions import HTTPException

from patent_pipelines import Classifier
from patent_pipelines.parallel import WORKERS_VARIABLE
from patent_pipelines.serving import queue
from patent_pipelines.serving.app import LARGEST_BODY, LARGEST_UNPACKED
from tests.builders import PLOUGH, PROGRAMS, ROTOR

JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def server(model):
    serve = [PROGRAMS / "patent-pipelines", "serve", "--model", model, "--port", "0"]
    two_cores = os.environ | {WORKERS_VARIABLE: "2"}
    with psutil.Popen(serve, stdout=subprocess.PIPE, text=True, env=two_cores) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def url(server):
    return server.stdout.readline().split()[1]


def test_it_listens_on_loopback_and_describes_itself(url, model):
    assert url.startswith("http://127.0.0.1:")
    assert (
        Classifier.load(model).fingerprint in requests.get(f"{url}health").json()["model_version"]
    )
    described = requests.get(f"{url}openapi.json").json()
    assert set(described["paths"]) == {"/health", "/classify", "/classify/file"}
    assert "1,000 documents" in described["info"]["description"]
    assert requests.get(url, headers={"Host": "elsewhere.example"}).status_code == 400


def test_a_batch_is_answered_in_order_as_predict_does(url, model):
    documents = [{"id": 7, "abstract": PLOUGH}, {"title": " "}, {"id": 7, "title": ROTOR}]
    results = requests.post(f"{url}classify", json={"documents": documents}).json()["results"]
    assert [(each["id"], each["status"] == "no text") for each in results] == [
        (7, False),
        (None, True),
        (7, False),
    ]
    expected = Classifier.load(model).predict(pd.DataFrame(documents[::2])).query("rank <= 3")
    served = pd.DataFrame(results[0]["suggestions"] + results[2]["suggestions"])
    assert served.symbol.tolist() == expected.symbol.tolist()
    assert served.probability.tolist() == pytest.approx(expected.probability.tolist(), abs=1e-5)
    assert [above["symbol"] for above in served.ancestors[6]] == ["A", "A01", "A01B", "A01B15/00"]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ('{"documents": [{"abstrct": "x"}]}', 422),
        ('{"documents": [{"title": "pump"}], "keep": ["pumps"]}', 422),
        ('{"documents": [{"title": "pump \\ud800"}]}', 422),
        ('{"documents": [', 422),
        ('{"documents": [' + "{}," * 1000 + "{}]}", 413),
        ('{"evidence": true, "documents": [' + "{}," * 100 + "{}]}", 413),
        (" " * (LARGEST_BODY + 1), 413),
    ],
    ids=range(7),
)
def test_a_bad_request_is_refused(url, body, status):
    assert requests.post(f"{url}classify", body, headers=JSON).status_code == status


def test_a_file_comes_back_or_is_explained(url):
    table = requests.post(f"{url}classify/file?format=csv", f"n,abstract\n1,{PLOUGH}\n").content
    assert pd.read_csv(io.BytesIO(table)).subclass.tolist() == ["A01B"]
    detail = requests.post(f"{url}classify/file", b"").json()["detail"]
    assert detail == "Cannot read the file. It is empty."


def test_fifty_clients_of_every_kind_get_their_own_answers_in_bounded_memory(url, server):
    padded = json.dumps({"documents": [{"id": "big", "title": ROTOR}]}).encode().ljust(LARGEST_BODY)
    bodies = [(padded, 200), (padded[1:], 422), (padded + b" ", 413), (b"\xff{", 400)]

    def client(number):
        body, status = bodies[number % 8 * (number % 8 < 4)]
        assert requests.post(f"{url}classify", body, headers=JSON).status_code == status
        document = {"id": number, "title": (ROTOR, PLOUGH)[number % 2]}
        (result,) = requests.post(f"{url}classify", json={"documents": [document]}).json()[
            "results"
        ]
        return result["id"], result["suggestions"][0]["symbol"]

    before = peak = server.memory_info().rss
    with ThreadPoolExecutor(50) as clients:
        answers = [clients.submit(client, number) for number in range(50)]
        while wait(answers, 0.01).not_done:
            peak = max(peak, server.memory_info().rss)
    assert [each.result() for each in answers] == list(enumerate(["F03D", "A01B"] * 25))
    assert peak - before < 20 * LARGEST_BODY


@pytest.mark.parametrize("packing", ["gzip", "workbook"])
def test_a_small_file_that_unpacks_past_the_limit_is_refused(url, packing):
    text = b"PK,title\n".ljust(LARGEST_UNPACKED + 1, b"a")
    with zipfile.ZipFile(
        book := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        archive.writestr("xl/workbook.xml", text * (packing == "workbook"))
    body = gzip.compress(text, 1) if packing == "gzip" else book.getvalue()
    assert requests.post(f"{url}classify/file", body).status_code == 413


def test_an_archive_of_tables_is_classified_whatever_the_order_of_its_dates(url):
    with zipfile.ZipFile(body := io.BytesIO(), "w") as archive:
        for name, text in {"a": PLOUGH, "b": ROTOR}.items():
            archive.writestr(f"{name}.csv", f'id,date,abstract\n{name},02/03/2011,"{text}"\n')
    answer = requests.post(f"{url}classify/file?format=csv", body.getvalue())
    assert list(pd.read_csv(io.BytesIO(answer.content)).id) == ["a", "b"]


def test_a_client_that_stops_sending_loses_its_place(monkeypatch):
    async def read(scope, receive, send):
        await receive()

    monkeypatch.setattr(queue, "SENDING_SECONDS", 0.01)
    waiting = queue.LargeRequestQueue(read, 1, LARGEST_BODY, [])
    scope = {"headers": [(b"transfer-encoding", b"chunked")]}
    for _ in range(2):
        with pytest.raises(HTTPException, match="408"):
            anyio.run(waiting, scope, anyio.sleep_forever, None)


def test_an_answer_that_is_not_read_is_given_up_after_one_piece(monkeypatch):
    async def answer(scope, receive, send):
        await send({"type": "http.response.body", "body": bytes(LARGEST_BODY)})

    async def stalled(message):
        sizes.append(len(message["body"]))
        await anyio.sleep_forever()

    monkeypatch.setattr(queue, "SENDING_SECONDS", 0.01)
    sizes, waiting = [], queue.LargeRequestQueue(answer, 1, LARGEST_BODY, ["/file"])
    anyio.run(waiting, {"path": "/file"}, None, stalled)
    assert sizes == [queue.SMALL_BODY]


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_page_shows_the_hierarchy_and_evidence_and_returns_a_spreadsheet(url, tmp_path):
    pasted = f"{PLOUGH} <img src=x onerror=alert(1)> <b>"
    pd.DataFrame({"Abstract": [ROTOR]}).to_excel(tmp_path / "mine.xlsx", index=False)
    with sync_playwright() as playwright:
        page, asked = (
            playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(),
            [],
        )
        page.on("request", lambda request: asked.append(request.url))
        page.goto(url)
        expect(page.locator("#synthetic")).to_be_visible()
        page.fill("#text", pasted)
        page.click("form button")
        page.locator("#tree ul ul button", has_text="A01B15/02").click()
        expect(page.locator("#explained")).to_have_text("A01B15/02")
        assert page.text_content("#marked") == pasted
        assert page.locator("#marked mark").count() == page.locator("#marked *").count() > 0
        with page.expect_download() as download:
            page.set_input_files("#file", tmp_path / "mine.xlsx")
        assert download.value.suggested_filename == "mine_classified.xlsx"
        assert pd.read_excel(
            download.value.path().rename(tmp_path / "out.xlsx"), engine="openpyxl"
        ).subclass.tolist() == ["F03D"]
    assert all(address.removeprefix("blob:").startswith(url) for address in asked)
