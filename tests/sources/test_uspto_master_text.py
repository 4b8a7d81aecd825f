import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from patent_pipelines.corpus.schema import SCHEMA
from patent_pipelines.sources import lines
from patent_pipelines.sources.reading import FACTS
from patent_pipelines.sources.uspto_master_text import FORMAT
from tests.sources.readings import read, recognised


def line(key, symbol, position="L"):
    group, subgroup = symbol[4:].split("/")
    return f"{key}{symbol[:4]}{group:>4}/{subgroup:<6}20130101{position}I  0 0\r\n"


@pytest.mark.parametrize(
    ("key", "expected", "family"),
    [
        ("B21849611012650000", "US12650000B2", "US application 18496110"),
        ("B109123456 6500000", "US6500000B1", "US application 09123456"),
        ("B1091234566500000", "US6500000B1", "US application 09123456"),
        ("A           100000", "US100000A", None),
        ("E 00000000RE028671", "USRE28671E", None),
        ("A11212345620110039701", "US20110039701A1", "US application 12123456"),
    ],
)
def test_every_layout_gives_the_first_symbol_first(tmp_path, key, expected, family):
    text = line(key, "Y02E60/10") + line(key, "H01M10/0562", "F") + line(key, "A01C2001/048") * 2
    found = read(FORMAT, tmp_path, text)
    [row] = found.side(FACTS)
    assert (row["id"], row["family"], row["origin"]) == (expected, family, "uspto")
    assert row["cpc"] == ["H01M10/0562", "Y02E60/10", "A01C2001/048"]
    assert found.tables(FACTS)[0].schema == SCHEMA
    assert not found.documents


@pytest.mark.parametrize("block", [30, lines.BLOCK])
def test_bad_lines_and_symbols_are_reported(tmp_path, monkeypatch, block):
    monkeypatch.setattr(lines, "BLOCK", block)
    one, two = "A          4000001", "A          4000002"
    text = line(one, "F04B1/00") + "\r\nA   \xff cut\r\n" + line(two, "Z99Z1/00") + "\x1a"
    found = read(FORMAT, tmp_path, text.encode("latin-1"))
    assert [row["id"] for row in found.side(FACTS)] == ["US4000001A"]
    assert ([place for place, _ in found.rejects], found.invalid.total()) == (["line 3"], 1)
    assert not recognised(FORMAT, tmp_path, "PATN\nWKU  039327094\n", "US_Grant_CPC_MCF_1.txt")


SYMBOLS = st.builds("G06F{}/{:02}".format, st.integers(1, 2999), st.integers(0, 999999))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(st.lists(SYMBOLS, min_size=1, max_size=5, unique=True), min_size=1, max_size=8),
    st.integers(20, 400),
)
def test_no_block_edge_parts_a_patent(tmp_path_factory, patents, block):
    text = "".join(
        line(f"A {4000000 + 3 * number:>16}", symbol, "F" if symbol == symbols[0] else "L")
        for number, symbols in enumerate(patents)
        for symbol in [*symbols[1:], symbols[0]]
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "BLOCK", block)
        found = read(FORMAT, tmp_path_factory.mktemp("master"), text)
    assert [row["cpc"] for row in found.side(FACTS)] == patents
