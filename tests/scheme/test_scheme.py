import pandas as pd
import pytest

from patent_pipelines.errors import InputError
from patent_pipelines.scheme.published import read_scheme
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scheme.symbols import canonical, from_columns
from tests.builders import SHARED, codes, needs_shared

ROWS = [
    ("A", None, "section", "Necessities"),
    ("A01", "A", "class", "Agriculture"),
    ("A01C", "A01", "subclass", "Planting"),
    ("A01C1/00", "A01C", "main_group", "Treating seed"),
    ("A01C1/04", "A01C1/00", "subgroup", "on carriers"),
    ("A01C2001/048", "A01C1/04", "subgroup", "machines"),
]


def scheme_file(path, rows=ROWS, lang="en"):
    frame = pd.DataFrame(rows, columns=["symbol", "parent", "level", "title"])
    frame.assign(lang=lang, edition="2025.05").to_parquet(path)
    return path


def labels_of(scheme, symbols):
    rows = scheme.labels.take(scheme.encode(codes([symbols])).indices)
    return sorted(zip(rows["level"].to_pylist(), rows["symbol"].to_pylist(), strict=True))


@pytest.mark.parametrize(
    ("written", "symbol"),
    [
        ("H01C 3/08", "H01C3/08"),
        ("h01c3/08 ", "H01C3/08"),
        ("G06F015/16", "G06F15/16"),
        ("H01M\u00a010/0562", "H01M10/0562"),
        ("G06F0017300000", "G06F17/30"),
        ("G21C3/33 (EP,US)", "G21C3/33"),
        ("G06F", "G06F"),
        ("A61M51723", None),
        ("G06F0/00", None),
        ("705/14", None),
    ],
)
def test_symbols_get_one_spelling(written, symbol):
    assert canonical(written, "cpc") == symbol


def test_section_y_is_not_in_the_ipc():
    assert canonical("Y02D10/00", "ipc") is None


@pytest.mark.parametrize(
    ("written", "symbol"),
    [("G06F 1516", "G06F15/16"), ("B60R  900", "B60R9/00"), ("C07D40112", "C07D401/12")],
)
def test_fixed_width_symbols_are_cut_by_column(written, symbol):
    assert canonical(from_columns(written), "ipc") == symbol


def test_without_a_file_the_tree_comes_from_the_digits():
    scheme = Scheme.empty("cpc").including(codes([["H01C3/00", "H01C3/08"], None, ["G06F"]]))
    assert labels_of(scheme, ["H01C3/08", "H01C3/00"]) == [
        ("class", "H01"),
        ("group", "H01C3/00"),
        ("section", "H"),
        ("subclass", "H01C"),
        ("subgroup", "H01C3/00"),
        ("subgroup", "H01C3/08"),
    ]
    assert labels_of(scheme, ["G06F"]) == [("class", "G06"), ("section", "G"), ("subclass", "G06F")]


def test_parents_come_from_the_file_and_unknown_symbols_join_their_main_group(tmp_path):
    published = read_scheme([scheme_file(tmp_path / "a")], "cpc", "en")
    scheme = published.including(codes([["A01C2001/048", "A01C1/99"]]))
    assert len(scheme) == len(published) + 1
    assert ("group", "A01C1/00") in labels_of(scheme, ["A01C2001/048"])
    assert ("group", "A01C1/00") in labels_of(scheme, ["A01C1/99"])
    assert read_scheme([tmp_path / "a"], "ipc", "en") is None


def test_titles_are_in_the_corpus_language_where_a_file_has_them(tmp_path):
    french = scheme_file(tmp_path / "fr", [("A", None, "section", "Nécessités")], "fr")
    scheme = read_scheme([french, scheme_file(tmp_path / "en", ROWS[:5])], "ipc", "fr")
    assert scheme.labels["title"].to_pylist()[:2] == ["Nécessités", "Agriculture"]


@pytest.mark.parametrize("parent", ["A01C2001/048", "A01C9/00", "A01"])
def test_a_file_that_is_no_tree_is_refused(tmp_path, parent):
    rows = [*ROWS[:4], ("A01C1/04", parent, "subgroup", "broken"), ROWS[5]]
    with pytest.raises(InputError, match="not a tree"):
        read_scheme([scheme_file(tmp_path / "a", rows)], "cpc", "en")


@needs_shared
def test_the_real_cpc_is_read_whole():
    scheme = read_scheme([SHARED / "schemes" / "cpc_en_2025.05.parquet"], "cpc", "en")
    assert len(scheme) == 260_993 + 9_843
    parent = scheme.labels["parent"][scheme.numbers("subgroup", ["H01M10/0562"])[0]].as_py()
    assert scheme.labels["symbol"][parent].as_py() == "H01M10/0561"


@needs_shared
def test_the_real_ipc_is_not_taken_for_the_cpc():
    files = [SHARED / "schemes" / "ipc_en_2021.01.parquet"]
    assert read_scheme(files, "cpc", "en") is None
    assert len(read_scheme(files, "ipc", "en")) == 77_207 + 7_523
