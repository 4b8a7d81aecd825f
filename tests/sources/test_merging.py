from datetime import date

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from patent_pipelines.errors import InputError
from patent_pipelines.sources import assembly, facts
from tests.builders import corpus_of, patents, read_files
from tests.sources.xml.test_european import notice
from tests.sources.xml.test_uspto import EARLY, grant


@pytest.fixture(scope="module")
def merged(tmp_path_factory):
    def ingest(files, **options):
        folder = tmp_path_factory.mktemp("merge")
        (folder / "raw").mkdir()
        for name, content in files.items():
            if isinstance(content, str):
                (folder / "raw" / name).write_text(content, "utf-8")
            else:
                pd.DataFrame(content).to_parquet(folder / "raw" / name)
        corpus = read_files(folder / "raw", folder / "corpus", **options)
        rows = corpus.table(corpus.head(1).schema.names).to_pylist()
        assert corpus.summary["filled"] == {k: sum(r[k] is not None for r in rows) for k in rows[0]}
        return rows, corpus

    return ingest


@pytest.fixture(autouse=True, scope="module")
def link_even_small_shards():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(assembly, "_SMALL_SHARD", 0)
        yield


def test_each_field_comes_from_the_last_file_that_has_it(merged):
    early = {"id": ["US 7,654,321 B2"], "title": "Old", "abstract": "Kept", "cpc": [["A01B"]]}
    late = {"id": ["US7654321"], "title": "New", "cpc": [["G06F"]]}
    (row,), corpus = merged(
        {"9.parquet": early | {"lang": "en"}, "10.parquet": late | {"lang": "en"}}
    )
    assert (row["id"], row["title"], row["abstract"]) == ("US7654321B2", "New", "Kept")
    assert (row["cpc"], corpus.summary["merged"]) == (["G06F"], 1)


def test_an_application_and_its_grant_stay_apart(merged):
    table = {"id": ["EP1234567A1", "EP1234567B1"], "title": "A pump", "lang": "en"}
    assert len(merged({"a.parquet": table})[0]) == 2


def test_an_export_only_fills_what_the_office_lacks(merged):
    export = {"id": ["US7654321B2"], "title": "Cut sh", "cpc": [["A01B"]], "family": "42"}
    (row,), _ = merged(
        {"a.xml": grant(front=EARLY), "z.parquet": export | {"origin": "lens", "lang": "en"}}
    )
    assert (row["title"], row["origin"]) == ("H2O plough", "uspto")
    assert (row["cpc"], row["family"]) == (["A01B"], "42")


def test_languages_stay_apart_and_share_their_facts(merged):
    french = {"id": ["EP1234567B1"], "lang": "fr", "title": "Pompe", "ipc": [["F04B1/00"]]}
    english = {"id": ["EP1234567B1"], "lang": "en", "title": "Pump", "date": date(2005, 1, 5)}
    rows, _ = merged({"a.parquet": french, "b.parquet": english})
    assert [row["title"] for row in rows] == ["Pompe", "Pump"]
    assert all(row["ipc"] == ["F04B1/00"] and row["date"] == date(2005, 1, 5) for row in rows)


def test_a_reissued_week_replaces_all_of_its_original(merged):
    files = {
        "ipg260106.xml": grant("7000001") + grant("7000002"),
        "ipg260106_r2.xml": grant("7000001", title="Second"),
        "ipg260106_r10.xml": grant("7000001", title="Tenth"),
    }
    rows, corpus = merged(files)
    assert [(row["id"], row["title"]) for row in rows] == [("US7000001B2", "Tenth")]
    assert corpus.summary["skipped"] == {"replaced weekly file": 2}


def test_an_amended_notice_replaces_the_new_one_though_its_kind_and_name_differ(merged):
    files = {
        "FR_FRNEWST36_2020_05.xml": notice("A1", "A01B 15/02"),
        "FR_FRAMDST36_2020_31.xml": notice("B1", "A01B 15/04"),
        "FR_FRAMDST36_2020_09.xml": notice("A1", "A01B 15/06"),
    }
    (row,), _ = merged(files)
    assert (row["id"], row["ipc"]) == ("FR3000001B1", ["A01B15/04"])


def test_a_row_per_code_is_one_document(tmp_path):
    corpus = corpus_of(tmp_path, patents(1, cpc=[["G06F", "A01B", "G06F"]]).explode("cpc"))
    assert corpus.table(["cpc"])["cpc"].to_pylist() == [["G06F", "A01B"]]


@pytest.mark.parametrize(
    ("most", "outside"), [(99, {"US5000000", "US1111111"}), (2, {"US5000000"})]
)
def test_side_files_label_documents_and_the_patents_they_cite(merged, monkeypatch, most, outside):
    monkeypatch.setattr(facts, "MOST_UNCITED", most)
    ids = ["US7654321", "US5000000", "US7654321", "US1111111"]
    files = {
        "codes_1.parquet": {"id": ["US7654321"], "cpc": "C01B"},
        "codes_2.parquet": {"id": ids, "cpc": ["H01M", "G06F", "A01B", "B60R"], "ipc": "D01B"},
        "week.xml": grant(front=EARLY),
    }
    (row,), corpus = merged(files)
    assert (row["cpc"], row["ipc"]) == (["H01M", "A01B"], ["B60R9/00", "G06F15/16"])
    assert set(pd.read_parquet(corpus.folder / "_cited_codes.parquet").id) == outside


def test_extra_neither_changes_nor_doubles_a_source_document(tmp_path):
    corpus = corpus_of(tmp_path, patents(1), extra=patents(2, abstract="More", ipc="A01B"))
    rows = corpus.table(["abstract", "ipc", "split"]).to_pylist()
    assert [tuple(row.values()) for row in rows] == [(None,) * 3, ("More", ["A01B"], "extra")]


def test_texts_of_one_id_that_differ_only_late_are_refused(tmp_path):
    texts = ["The invention relates to a device " * 5 + end for end in ("that cuts", "that pumps")]
    with pytest.raises(InputError, match="different documents"):
        corpus_of(tmp_path, pd.DataFrame({"id": "mine", "abstract": texts}))


def test_files_that_each_number_their_rows_are_refused(tmp_path):
    with pytest.raises(InputError, match="id '0' stands for different documents"):
        corpus_of(tmp_path, patents(1, id=0), extra=patents(1, id=0, title="Another"))


def test_one_office_can_be_kept_alone(merged):
    (row,), corpus = merged({"us.xml": grant(), "fr.xml": notice()}, office="inpi")
    assert (row["origin"], corpus.summary["skipped"]) == ("inpi", {"not from INPI data": 1})


_TEXT = st.none() | st.sampled_from(["one", "two", "three"])
_FILE = st.dictionaries(st.integers(0, 4), st.tuples(_TEXT, _TEXT).filter(any), min_size=1)


@settings(max_examples=12, derandomize=True, deadline=None, database=None)
@given(files=st.lists(_FILE, min_size=1, max_size=3))
def test_merging_is_updating_a_dictionary_file_by_file(merged, files):
    expected, tables = {}, {}
    for number, file in enumerate(files):
        rows = [(f"US700000{n}B2", "en", *texts) for n, texts in file.items()]
        tables[f"{number}.parquet"] = pd.DataFrame(rows, columns=["id", "lang", "title", "claims"])
        for key, _, *texts in rows:
            old = expected.get(key, (None, None))
            expected[key] = tuple(new or kept for new, kept in zip(texts, old, strict=True))
    rows, _ = merged(tables)
    assert {row["id"]: (row["title"], row["claims"]) for row in rows} == expected
    assert len(rows) == len(expected)
