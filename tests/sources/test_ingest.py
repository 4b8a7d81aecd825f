import pandas as pd
import pytest

from patent_pipelines.corpus import corpus as shards
from patent_pipelines.errors import InputError
from tests.builders import corpus_of, patents, read_files


def test_rows_keep_their_order_across_shards_and_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_BYTES", 50_000)
    monkeypatch.setattr(shards, "BATCH_BYTES", 10_000)
    table = patents(1500)
    corpus = corpus_of(tmp_path, table)
    assert len(corpus.summary["shards"]) == 3
    assert pd.read_parquet(corpus.folder).id.tolist() == table.id.tolist()
    rows = table.index[::7].to_numpy()
    batches = corpus.map(lambda batch: batch["id"].to_pylist(), ["id"], rows)
    assert [i for batch in batches for i in batch] == table.id[rows].tolist()


def test_the_file_with_the_later_name_replaces_a_document(tmp_path):
    (tmp_path / "raw").mkdir()
    patents(2).to_parquet(tmp_path / "raw" / "week.parquet")
    patents(1, title="Corrected").to_parquet(tmp_path / "raw" / "week_r1.parquet")
    (tmp_path / "raw" / "README.md").write_text("Notes")
    corpus = read_files(tmp_path / "raw", tmp_path / "corpus")
    assert corpus.table(["title"])["title"].to_pylist() == ["Corrected", "plough blade number1"]
    assert corpus.summary["skipped"] == {"repeated id": 1}


def test_a_stored_corpus_is_itself_a_source(tmp_path):
    outside = pd.DataFrame({"id": ["US5000000"], "cpc": [["G06F"]]})
    first = corpus_of(tmp_path, patents(3), cited_codes=outside)
    second = read_files(first.folder, tmp_path / "again")
    assert second.head(9) == first.head(9)
    assert second.summary["cited_codes"] == 1


def test_a_row_without_an_id_is_rejected_and_an_empty_row_is_ignored(tmp_path):
    table = pd.DataFrame({"id": ["a", None, None], "title": ["Pump", "Valve", None]})
    rejects = pd.read_parquet(corpus_of(tmp_path, table).folder / "_rejects.parquet")
    assert rejects.to_numpy().tolist() == [["source.parquet", "row 2", "no id"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"id,title\n", "format is unknown"),
        (b"PAR1 cut", "(?i)parquet"),
        (b"PK cut", "zip"),
    ],
)
def test_an_unreadable_file_is_named(tmp_path, content, message):
    (tmp_path / "odd.bin").write_bytes(content)
    with pytest.raises(InputError, match=r"odd\.bin") as error:
        read_files(tmp_path / "odd.bin", tmp_path / "corpus")
    assert error.match(message)


def test_a_table_without_ids_lists_its_columns(tmp_path):
    with pytest.raises(InputError, match=r"no 'id' column.*lang, title, cpc"):
        corpus_of(tmp_path, patents(3).drop(columns="id"))


def test_a_partitioned_table_keeps_its_partition_columns(tmp_path):
    table = patents(
        4, split=["train", "test", "train", None], date=["2020-01-07", "2020-01-14"] * 2
    )
    table.to_parquet(tmp_path / "parts", partition_cols=["split", "date"])
    read = (
        read_files(tmp_path / "parts", tmp_path / "corpus")
        .table(["id", "split", "date"])
        .sort_by("id")
    )
    assert read["split"].to_pylist() == ["train", "test", "train", None]
    assert [day.day for day in read["date"].to_pylist()] == [7, 14, 7, 14]


def test_a_row_per_code_is_refused_and_an_exact_copy_is_not(tmp_path):
    with pytest.raises(InputError, match="different rows with the id 'US7000000B2'"):
        corpus_of(tmp_path / "long", patents(1, cpc=[["A01B", "G06F"]]).explode("cpc"))
    assert len(corpus_of(tmp_path / "copies", pd.concat([patents(2)] * 2))) == 2


def test_files_that_each_number_their_rows_are_refused(tmp_path):
    with pytest.raises(InputError, match="different documents with the id '0'"):
        corpus_of(tmp_path, patents(1, id=0), extra=patents(1, id=0, title="Another"))
