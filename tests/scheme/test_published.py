from datetime import date
from string import ascii_uppercase

import pyarrow as pa
import pytest

from patent_pipelines.errors import InputError
from patent_pipelines.scheme.lifetimes import INVENTORY, retired
from patent_pipelines.scheme.published import ROWS, read_scheme
from tests.builders import codes
from tests.scheme.test_scheme import labels_of

PLANTING = [
    ("A", None, "section", "Necessities"),
    ("A01", "A", "class", "Agriculture"),
    ("A01C", "A01", "subclass", "Planting"),
    ("A01C1/00", "A01C", "main_group", "Treating seed"),
    ("A01C1/04", "A01C1/00", "subgroup", "on carriers"),
    ("A01C2001/048", "A01C1/04", "subgroup", "machines"),
]


def rows(entries=PLANTING, system="cpc", lang="en", edition="2025.05"):
    records = [dict(zip(ROWS.names, (system, *e, lang, edition), strict=True)) for e in entries]
    return pa.Table.from_pylist(records, ROWS)


def subclass(symbol, subgroup="02"):
    return [
        (symbol, symbol[:3], "subclass", symbol),
        (f"{symbol}1/00", symbol, "main_group", "group"),
        (f"{symbol}1/{subgroup}", f"{symbol}1/00", "subgroup", "subgroup"),
    ]


WHOLE = [e for n in range(1, 25) for s in ascii_uppercase for e in subclass(f"B{n:02}{s}")]


def titles(*tables, system="cpc", lang="en"):
    labels = read_scheme(pa.concat_tables(tables), system, lang).labels
    return dict(zip(labels["symbol"].to_pylist(), labels["title"].to_pylist(), strict=True))


def test_parents_come_from_the_file_and_unknown_symbols_join_their_main_group():
    published = read_scheme(rows(), "cpc", "en")
    scheme = published.including(codes([["A01C2001/048", "A01C1/99"]]))
    assert (len(scheme), scheme.edition) == (len(published) + 1, "2025.05")
    assert ("group", "A01C1/00") in labels_of(scheme, ["A01C2001/048"])
    assert ("group", "A01C1/00") in labels_of(scheme, ["A01C1/99"])


def test_systems_never_mix():
    assert read_scheme(rows(), "ipc", "en") is None
    assert read_scheme(ROWS.empty_table(), "ipc", "en") is None
    french = rows([("A", None, "section", "Nécessités")], "ipc", "fr")
    assert titles(rows(), french, lang="fr")["A"] == "Necessities"


@pytest.mark.parametrize("edition", ["2020.01", "2025.05", "2026.01"])
def test_a_french_file_of_main_groups_gives_titles_and_cuts_nothing(edition):
    entries = [("A", None, "section", None), (*PLANTING[3][:3], "Semences")]
    found = titles(rows(entries, lang="fr", edition=edition), rows(), lang="fr")
    assert found == {entry[0]: entry[3] for entry in PLANTING} | {"A01C1/00": "Semences"}


def test_a_title_list_retitles_a_tree_but_makes_none():
    listed = rows([(s, None, None, "New") for s in ("A01C1/04", "A01C1/06")], edition="2026.01")
    assert read_scheme(listed, "cpc", "en") is None
    assert titles(listed, rows()) == titles(rows()) | {"A01C1/04": "New"}


def test_files_of_single_subclasses_make_one_tree():
    both = pa.concat_tables([rows(subclass(s), edition=None) for s in ("A01B", "A01C", "A01C")])
    scheme = read_scheme(both, "cpc", "en")
    assert (len(scheme), scheme.edition) == (2 + 2 * 4, "undated")
    assert {("section", "A"), ("class", "A01")} < set(labels_of(scheme, ["A01C1/02"]))


def test_a_newer_subclass_replaces_only_itself():
    found = titles(rows(WHOLE), rows(subclass("B01B", "04"), edition="2026.01"))
    assert set(found) ^ set(titles(rows(WHOLE))) == {"B01B1/02", "B01B1/04"}


def test_a_whole_edition_replaces_all_older_ones():
    assert titles(rows(edition="2020.01"), rows(WHOLE)) == titles(rows(WHOLE))


@pytest.mark.parametrize("parent", ["A01C2001/048", "A01C9/00", "A01"])
def test_a_file_that_is_no_tree_is_refused(parent):
    entries = [*PLANTING[:4], ("A01C1/04", parent, "subgroup", "broken"), PLANTING[5]]
    with pytest.raises(InputError, match="not a tree at A01C1/04"):
        read_scheme(rows(entries), "cpc", "en")


ASKED = {"B01B", "B01B1/02", "B01B1/06", "B01B3/00", "H01L", "H01L21/02"}


@pytest.mark.parametrize(
    ("entries", "gone"),
    [
        (WHOLE, {"B01B1/06", "B01B3/00", "H01L", "H01L21/02"}),
        ([e for e in WHOLE if e[2] != "subgroup"], {"B01B3/00", "H01L", "H01L21/02"}),
        (subclass("B01B"), {"B01B1/06", "B01B3/00"}),
        (subclass("B01B")[:1], set()),
        ([], set()),
    ],
)
def test_a_scheme_retires_only_what_it_speaks_of(entries, gone):
    assert retired(ASKED, rows(entries), None, "cpc") == gone
    assert retired(ASKED, rows(entries), None, "ipc") == set()


def test_the_inventory_retires_expired_ipc_symbols_and_spares_new_ones():
    created, expired = [date(1990, 1, 1), date(2026, 1, 1)], [date(2025, 12, 31), None]
    inventory = pa.table([["B01B1/02", "B01B1/06"], created, expired], schema=INVENTORY)
    scheme = rows(subclass("B01B"), "ipc")
    assert retired(ASKED, None, inventory, "ipc") == {"B01B1/02"}
    assert retired(ASKED, scheme, inventory, "ipc") == {"B01B1/02", "B01B3/00"}
    assert retired(ASKED, None, inventory, "cpc") == set()
