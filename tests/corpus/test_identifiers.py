import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from patent_pipelines.corpus.identifiers import (
    canonical_id,
    parse,
    publication_id,
    publication_keys,
)
from tests.builders import SHARED, needs_shared

seeded = settings(derandomize=True, database=None, deadline=None)
kinds = st.sampled_from(["A", "A1", "B2", "E", "U1"])


def keys(*ids):
    return publication_keys(pa.array(ids, pa.string())).to_pylist()


@pytest.mark.parametrize(
    ("written", "canonical", "key"),
    [
        ("US 2011/0185700 A1", "US20110185700A1", "US20110185700"),
        ("US-2019081352-A1", "US20190081352A1", "US20190081352"),
        ("US20130296823A1-20131107", "US20130296823A1", "US20130296823"),
        ("US07654321B2", "US7654321B2", "US7654321"),
        ("us 7,654,321", "US7654321", "US7654321"),
        ("US-B1- 6 382 450", "US6382450B1", "US6382450"),
        ("US-E- R E36 154", "USRE36154E", "USRE36154"),
        ("USD0701016S1", "USD701016S1", "USD701016"),
        ("US PP012345 P2", "USPP12345P2", "USPP12345"),
        ("USH0000012H", "USH12H", "USH012"),
        ("UST0912003", "UST912003", "UST912003"),
        ("EP-A- 0 123 456", "EP0123456A", "EP123456"),
        ("EP 784692 A1", "EP0784692A1", "EP784692"),
        ("EP784692A1", "EP784692A1", "EP784692"),
        ("EP 1357170 B9 20061018", "EP1357170B9", "EP1357170"),
        ("WO2015026896 (A1)", "WO2015026896A1", "WO2015026896"),
        ("WO-A-98/09149", "WO9809149A", "WO1998009149"),
        ("WOWO 02/064032 A2", "WO02064032A2", "WO2002064032"),
        ("JP-H05306117-A", "JPH05306117A", "JPH5306117"),
        ("JP WO2005085620 A1", "JPWO2005085620A1", "JPWO2005085620"),
        ("TW-I501456-B", "TWI501456B", "TWI501456"),
        ("BR PI0620970 A2", "BRPI0620970A2", "BRPI620970"),
        ("IN 2851DE2013 A", "IN2851DE2013A", "IN2851DE2013"),
        ("LT 3025 B", "LT3025B", "LT3025"),
    ],
)
def test_publication_numbers_get_one_spelling_and_one_key(written, canonical, key):
    assert canonical_id(written) == canonical == canonical_id(canonical)
    assert keys(written, canonical) == [key, key]


@pytest.mark.parametrize(
    "own", ["ID123", "NO-0042", "case 17", "ID-123456", "IN-2024-001", "us-007", "ITEM 1234 A", ""]
)
def test_a_users_own_id_is_unchanged(own):
    assert canonical_id(own) == own


def test_a_users_own_ids_match_only_themselves():
    own = ["ID123", "ID0123", "ID-123", "ID123A", "SN-12345", "SN12345", "case 17", None]
    assert keys(*own) == own


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (("US", "07654321", "B2"), "US7654321B2"),
        (("US", "2011/0039701", "A1"), "US20110039701A1"),
        (("US", "D0668832", ""), "USD668832"),
        (("EP", "715997", "A1"), "EP0715997A1"),
        (("WO", "WO 89/02682", "A1"), "WO8902682A1"),
        (("GB", "0901975", "D0"), "GB0901975D0"),
        (("DE", "G8513103.2", ""), "DEG85131032"),
    ],
)
def test_an_offices_fields_give_the_same_form(fields, expected):
    assert publication_id(*fields) == expected


@seeded
@given(st.sampled_from(["US", "EP", "FR"]), st.integers(1_000_000, 9_999_999), kinds)
def test_every_spelling_of_any_number_agrees(office, number, kind):
    spellings = [
        f"{office} {number:,} {kind}".lower(),
        f"{office}-{number}-{kind}",
        f"{office}{number} ({kind})",
        f"{office}-{kind}- {number:_}".replace("_", " "),
        f"{office}{office} {number} {kind}",
    ]
    assert set(map(canonical_id, spellings)) == {publication_id(office, str(number), kind)}
    assert set(keys(*spellings, f"{office}0{number}")) == {f"{office}{number}"}


_PIECES = ["0", "0", "20", "98", "123", "45678", "-", " ", "D", "H", "RE", "A", "B1"]
scrambled = st.builds(
    lambda office, rest: office + "".join(rest),
    st.sampled_from(["US", "EP", "WO", "JP", "DD", "NO", "ID", "us", "x"]),
    st.lists(st.sampled_from(_PIECES), max_size=6),
)


@seeded
@given(st.lists(scrambled | st.text("USé01 -\n\u0663"), max_size=20))
def test_keys_in_bulk_are_those_of_single_numbers_and_spelling_settles(ids):
    assert keys(*ids) == ["".join(parse(i)[:2]) if parse(i) else i for i in ids]
    once = list(map(canonical_id, ids))
    assert list(map(canonical_id, once)) == once


@needs_shared
def test_ids_of_public_corpora_are_unchanged():
    ids = set()
    for path in (SHARED / "corpora").glob("*.parquet"):
        for name in {"id", "patent_id", "cites"} & set(pq.read_schema(path).names):
            column = pq.read_table(path, columns=[name])[name]
            ids.update(pc.unique(pc.list_flatten(column) if name == "cites" else column).tolist())
    assert {"EP0874348B1", "EP784692A1", "JPH09311786A"} < ids
    assert [i for i in ids if i and canonical_id(i) != i] == []
