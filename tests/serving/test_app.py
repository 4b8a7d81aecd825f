import io
import shutil
import subprocess

import pandas as pd
import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from patent_pipelines import Classifier
from patent_pipelines.serving.app import LARGEST_BODY
from tests.builders import PLOUGH, PROGRAMS, ROTOR


@pytest.fixture(scope="module")
def url(model):
    serve = [PROGRAMS / "patent-pipelines", "serve", "--model", model, "--port", "0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[1]
        finally:
            server.terminate()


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
    json = {"Content-Type": "application/json"}
    assert requests.post(f"{url}classify", body, headers=json).status_code == status


def test_a_file_comes_back_or_is_explained(url):
    table = requests.post(f"{url}classify/file?format=csv", f"n,abstract\n1,{PLOUGH}\n").content
    assert pd.read_csv(io.BytesIO(table)).subclass.tolist() == ["A01B"]
    detail = requests.post(f"{url}classify/file", b"").json()["detail"]
    assert detail == "Cannot read the file. It is empty."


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
