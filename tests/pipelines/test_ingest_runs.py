import pandas as pd

from tests.builders import patents
from tests.sources.xml.test_european import notice
from tests.sources.xml.test_uspto import grant


def test_the_data_report_counts_what_the_files_hold(project):
    raw = project.data / "01_raw"
    (raw / "week.xml").write_text(grant() + grant("7000009", title="<b>") + grant(), "utf-8")
    (raw / "notice.xml").write_text(notice(), "utf-8")
    sheet = patents(2, cpc=["A01B15/02; <script>", "H01M10/052"], cites=["US7654321", None])
    sheet.rename(columns={"title": "Wording"}).to_csv(raw / "own.csv", index=False)
    (raw / "lifetimes.csv").write_text(
        "G01B0007020000;19680901;20091231\nA01B0015020000;19680901;-\n"
    )
    project.run("--pipeline", "ingest", ingest__columns__title="Wording")
    report = project.metrics("ingest")
    assert {name: row["documents"] for name, row in report["sources"].items()} == {
        "table": 2,
        "uspto": 1,
        "inpi": 1,
    }
    assert (report["sources"]["table"]["cites"], report["years"]) == (0.5, {"2010": 1})
    assert report["corpus"]["languages"] == {"en": 3, "fr": 1}
    assert (report["corpus"]["merged"], report["corpus"]["rejected"]) == (1, 1)
    cpc, ipc = report["systems"].values()
    assert cpc["levels"]["subclass"]["commonest"] == {"A01B": 2, "C01B": 1, "H01M": 1}
    assert cpc["sections"]["table"] == {"A": 0.5, "C": 0, "H": 0.5}
    assert ipc["retired"]["commonest"] == {"G01B7/02": 1}
    assert (report["citations"]["citations"], report["citations"]["cpc_citations"]) == (4, 1)
    assert "&lt;script&gt;" in project.page("ingest")

    project.run("--pipeline", "ingest_inpi", ingest__columns__title="Wording")
    assert pd.read_parquet(project.data / "02_intermediate" / "corpus").id.tolist() == [
        "FR3000001A1"
    ]
