import pandas as pd
import pytest

from patent_pipelines.cache import Cache
from patent_pipelines.corpus import corpus as shards
from patent_pipelines.errors import InputError
from tests.builders import corpus_of, patents, read_files
from tests.sources.xml.test_uspto import grant


def test_rows_keep_their_order_across_shards_and_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_BYTES", 50_000)
    monkeypatch.setattr(shards, "BATCH_BYTES", 10_000)
    table = patents(5000)
    corpus = corpus_of(tmp_path, table)
    assert len(corpus.summary["shards"]) > 1
    assert pd.read_parquet(corpus.folder).id.tolist() == table.id.tolist()
    rows = table.index[::7].to_numpy()
    batches = corpus.map(lambda batch: batch["id"].to_pylist(), ["id"], rows)
    assert [i for batch in batches for i in batch] == table.id[rows].tolist()


def test_a_stored_corpus_is_itself_a_source(tmp_path):
    outside = pd.DataFrame({"id": ["US5000000"], "cpc": [["G06F"]]})
    first = corpus_of(tmp_path, patents(3), cited_codes=outside)
    second = read_files(first.folder, tmp_path / "again")
    assert second.head(9) == first.head(9)
    assert second.summary["cited_codes"] == 1


def test_a_row_without_an_id_or_text_is_rejected_and_an_empty_row_is_ignored(tmp_path):
    table = pd.DataFrame({"id": ["a", None, None], "title": ["Pump", None, None]})
    corpus = corpus_of(tmp_path, table.assign(ipc=["F04B", "F16K", None]))
    rejects = pd.read_parquet(corpus.folder / "_rejects.parquet")
    assert rejects.to_numpy().tolist() == [["source.parquet", "row 2", "no id"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"id,title\n", "no readable document"),
        (b"colour,size\nred,4\n", "colour, size"),
        (b"PAR1 cut", "(?i)parquet"),
        (b"PK\x03\x04 cut", "damaged"),
        (bytes(range(256)), "format is not among"),
    ],
)
def test_an_unreadable_file_is_named_even_among_good_ones(tmp_path, content, message):
    (raw := tmp_path / "raw").mkdir()
    patents(3).to_parquet(raw / "good.parquet")
    (raw / "odd.bin").write_bytes(content)
    with pytest.raises(InputError, match=r"odd\.bin") as error:
        read_files(raw, tmp_path / "corpus")
    assert error.match(message)


def test_a_high_share_of_rejects_stops_the_run_unless_it_is_allowed(tmp_path):
    (week := tmp_path / "week.xml").write_text(grant() * 20 + grant(title="<b>") * 6)
    with pytest.raises(InputError, match=r"6 of the 26 documents in .*week\.xml.*document 21"):
        read_files(week, tmp_path / "refused")
    assert read_files(week, tmp_path / "corpus", reject_share=0.3).summary["rejected"] == 6


def test_only_a_new_file_is_parsed_and_a_removed_one_leaves_nothing(tmp_path, caplog):
    (raw := tmp_path / "raw").mkdir()
    cache, runs = Cache(tmp_path / "cache"), iter(range(9))

    def ids():
        caplog.clear()
        with caplog.at_level("INFO", "patent_pipelines"):
            corpus = read_files(raw, tmp_path / str(next(runs)), cache=cache)
        return corpus.table(["id"])["id"].to_pylist()

    (raw / "ipg100105.xml").write_text(grant("7000001"))
    assert ids() == ["US7000001B2"]
    (raw / "ipg100112.xml").write_text(grant("7000002"))
    assert ids() == ["US7000001B2", "US7000002B2"]
    assert "Parsed 1 of 2 files" in caplog.text
    (raw / "ipg100112.xml").write_text(grant("7000003"))
    (raw / "ipg100105.xml").unlink()
    assert ids() == ["US7000003B2"]
    assert len(list(cache.folder.rglob("part-*.parquet"))) == 1


def test_hundreds_of_one_patent_files_are_parsed_in_bundles(tmp_path):
    (raw := tmp_path / "raw").mkdir()
    for number in range(7_000_000, 7_000_300):
        (raw / f"{number}.xml").write_text(grant(str(number)))
    corpus = read_files(raw, tmp_path / "corpus", cache=Cache(tmp_path / "cache"))
    assert len(corpus) == 300
    assert len(list((tmp_path / "cache").rglob("part-*.parquet"))) < 10


def test_documents_outside_the_dates_keep_their_codes_for_citations(tmp_path):
    patents(3, date=["2009-12-29", "2010-01-05", None]).to_parquet(tmp_path / "all.parquet")
    corpus = read_files(tmp_path / "all.parquet", tmp_path / "corpus", first_date=2010)
    assert corpus.table(["id"])["id"].to_pylist() == ["US7000001B2", "US7000002B2"]
    cited = pd.read_parquet(corpus.folder / "_cited_codes.parquet")
    assert (cited.id.tolist(), cited.cpc[0].tolist()) == (["US7000000B2"], ["H01M10/052"])
    assert corpus.summary["skipped"] == {"outside the dates": 1}


def test_slashless_codes_are_settled_by_the_corpus_or_cut_to_their_subclass(tmp_path):
    table = patents(3, cpc=[["A61M51723", "A61M5/1723"], ["A44B1126"], ["A61M51723"]])
    codes = corpus_of(tmp_path, table).table(["cpc"])["cpc"].to_pylist()
    assert codes == [["A61M5/1723"], ["A44B"], ["A61M5/1723"]]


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
