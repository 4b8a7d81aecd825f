import csv
import io
import json
from datetime import date

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from patent_pipelines.errors import InputError
from patent_pipelines.sources import lines
from patent_pipelines.sources.patentsview import FORMAT, join
from patent_pipelines.sources.reading import FACTS
from tests.builders import SHARED, needs_shared
from tests.sources.readings import Gathered, read, recognised


def tsv(header, *rows, quoting=csv.QUOTE_NONNUMERIC):
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", quoting=quoting, lineterminator="\n")
    writer.writerows([header.split(), *rows])
    return text.getvalue()


PATENT = "patent_id patent_type patent_date patent_title wipo_kind num_claims withdrawn filename"
CLAIMS = "patent_id claim_sequence claim_text dependent"
CPC = "patent_id cpc_sequence cpc_subclass cpc_group cpc_type"
PATENTS = tsv(
    PATENT,
    ["7700001", "utility", "2010-01-05", 'A 5" pipe #2', "B2", 11, 0, "a.xml"],
    ["7700002", "utility", "2011-12-31", "Valve", "B1", 1, 0, "a.xml"],
    ["7700003", "utility", "2010-04-20", "Gone", "B2", 1, 1, "a.xml"],
    ["D600001", "design", "2010-04-20", "Shoe", "S1", 1, 0, "a.xml"],
    ["4000001", "utility", "1977-01-04", "H.sub.2 O pump", "A", 1, 0, "a.txt"],
    ["4000002", "utility", "1977-01-04", "Never cited", "A", 1, 0, "a.txt"],
)
CURRENT = tsv(
    CPC,
    ["7700001", 10, "Y02E", "Y02E60/10", "additional"],
    ["7700001", 2, "H01M", "H01M10/0562", "inventional"],
    ["7700001", 0, "F16L", "F16L9/02", "inventional"],
    ["4000001", 0, "F04B", "F04B1/00", "inventional"],
    ["4000002", 0, "F04C", "F04C2/00", "inventional"],
)
CITATIONS = tsv(
    "patent_id citation_sequence citation_patent_id citation_date wipo_kind",
    ["7700001", 1, "D0668832", "2012-10-01", "S"],
    ["7700001", 0, "04000001", "1977-01-01", "A"],
    ["7700003", 0, "4000002", "1977-01-01", "A"],
)
OTHERS = [
    tsv("patent_id patent_abstract", ["7700001", "It leaks."]),
    tsv(CLAIMS, *(["7700001", n, f"{n + 1}. A\n  pipe.", ""] for n in reversed(range(11)))),
    tsv("patent_id summary_text", ["7700001", "Summary.\n\nMore."]),
    tsv("patent_id description_text description_length", ["7700001", "Detail.", 7]),
    tsv(
        "patent_id cpc_sequence cpc_version_indicator cpc_group",
        ["7700001", 0, "2013-01-01", "A01B1/00"],
        ["7700002", 0, "2013-01-01", "F16K1/00"],
    ),
    tsv(
        "patent_id ipc_sequence section ipc_class subclass main_group subgroup",
        ["7700001", 0, "G", "6", "F", "015", "4"],
        ["7700001", 1, "H", "01", "M", "10", "0562"],
        ["7700001", 2, "B", "60", "R", "", ""],
    ),
    tsv(
        "patent_id citation_sequence citation_document_number wipo_kind",
        ["7700001", 0, "2005/0004437", "A1"],
    ),
    tsv(
        "patent_id citation_sequence citation_application_id citation_country",
        ["7700001", 0, "WO 2004/012345", "WO"],
    ),
    tsv("patent_id inventor_sequence inventor_id", ["7700001", 0, "a"], ["7700001", 1, "b"]),
    tsv("application_id patent_id patent_application_type", ["11/123456", "7700001", "11"]),
]


def joined(folder, texts, first=None, last=None):
    tables = {}
    for number, text in enumerate(texts):
        for part, reading in enumerate(read(FORMAT, folder, text).readings):
            for kind, table in reading.side.items():
                path = folder / f"it's [{number}] {part}.parquet"
                pq.write_table(table, path)
                tables.setdefault(kind, []).append(path)
    return Gathered(join(tables, first, last, folder))


@pytest.mark.parametrize(("copies", "block"), [(1, lines.BLOCK), (2, 64)])
def test_tables_join_into_patents_however_often_they_are_given(
    tmp_path, monkeypatch, copies, block
):
    monkeypatch.setattr(lines, "BLOCK", block)
    texts = [PATENTS, CURRENT, CITATIONS, *OTHERS] * copies
    found = joined(tmp_path, texts, date(2010, 1, 5), date(2011, 12, 31))
    pipe, valve = found.documents
    assert {name: value for name, value in pipe.items() if value} == {
        "id": "US7700001B2",
        "lang": "en",
        "origin": "patentsview",
        "date": date(2010, 1, 5),
        "title": 'A 5" pipe #2',
        "abstract": "It leaks.",
        "claims": "\n".join(f"{n}. A pipe." for n in range(1, 12)),
        "description": "Summary.\nMore.\nDetail.",
        "cpc": ["F16L9/02", "H01M10/0562", "Y02E60/10"],
        "ipc": ["G06F15/04", "H01M10/0562", "B60R"],
        "cites": ["US4000001A", "USD668832S", "US20050004437A1", "WO2004012345"],
        "family": "US application 11123456",
        "n_claims": 11,
        "n_inventors": 2,
    }
    assert (valve["cpc"], valve["abstract"], valve["cites"]) == (["F16K1/00"], None, None)
    assert [(row["id"], row["cpc"], row["date"], row["title"]) for row in found.side(FACTS)] == [
        ("US4000001A", ["F04B1/00"], date(1977, 1, 4), None)
    ]
    assert found.skipped == {"withdrawn": 1, "design": 1, "outside the dates": 2}


def test_old_patents_get_their_characters_back(tmp_path):
    assert joined(tmp_path, [PATENTS]).documents[0]["title"] == "H2O pump"


def test_codes_and_citations_alone_are_facts(tmp_path):
    found = joined(tmp_path, [CURRENT, CITATIONS], date(2010, 1, 1))
    assert not found.documents
    assert [(row["id"], row["cpc"], row["cites"]) for row in found.side(FACTS)] == [
        ("US4000001", ["F04B1/00"], None),
        ("US4000002", ["F04C2/00"], None),
        ("US7700001", ["F16L9/02", "H01M10/0562", "Y02E60/10"], ["US4000001A", "USD668832S"]),
        ("US7700003", None, ["US4000002A"]),
    ]


def test_text_needs_the_list_of_patents(tmp_path):
    with pytest.raises(InputError, match=r"g_patent_abstract cannot .* Add g_patent\.tsv"):
        joined(tmp_path, [OTHERS[0], CURRENT])
    found = joined(tmp_path, [PATENTS, tsv("patent_id summary_text", ["9999999", "Lost."])])
    assert found.skipped["text of a patent that g_patent lacks"] == 1


def test_a_later_release_wins_and_a_bad_date_costs_one_patent(tmp_path):
    later = tsv(
        PATENT,
        ["7700001", "utility", "2010-01-05", "Pipe", "B2", 11, 1, "a.xml"],
        ["7700002", "utility", "2011-12-31", "Better valve", "B1", 1, 0, "a.xml"],
        ["7700004", "utility", "soon", "Tap", "B1", 1, 0, "a.xml"],
    )
    found = joined(tmp_path, [PATENTS, later], date(2010, 1, 1))
    assert [row["title"] for row in found.documents] == ["Better valve"]
    assert [(place, "soon" in why) for place, why in found.rejects] == [("patent 7700004", True)]


def test_published_applications_are_read_like_grants(tmp_path):
    listed = tsv(
        "pgpub_id application_id patent_type published_date wipo_kind application_title",
        ["20110039701", "12123456", "utility", "2011-02-17", "A1", "Pipe"],
    )
    codes = tsv("pgpub_id cpc_sequence cpc_group", ["20110039701", 0, "F16L9/02"])
    [row] = joined(tmp_path, [listed, codes]).documents
    assert (row["id"], row["cpc"]) == ("US20110039701A1", ["F16L9/02"])
    assert row["family"] == "US application 12123456"


@pytest.mark.parametrize("block", [16, lines.BLOCK])
def test_a_damaged_row_costs_only_itself(tmp_path, monkeypatch, block):
    monkeypatch.setattr(lines, "BLOCK", block)
    rows = '"1"\t"a\nb"\n"2"\n"3"\t"a 5" pipe"\n"4"\t"x"\t"y"\n"5"\t"e"\n"6"\t"cut'
    found = read(FORMAT, tmp_path, "patent_id\tsummary_text\n" + rows)
    assert [row["patent_id"] for row in found.side("patentsview.g_brf_sum_text")] == ["1", "3", "5"]
    assert found.rejects == [
        ("row 3", "1 cells, not 2"),
        ("row 5", "3 cells, not 2"),
        ("row 7", "the file ends within a quoted cell"),
    ]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    cells=st.lists(st.text('1é"\t\n#\\', min_size=1, max_size=30), max_size=8),
    block=st.integers(1, 60),
    quoting=st.sampled_from([csv.QUOTE_NONNUMERIC, csv.QUOTE_MINIMAL]),
)
def test_any_cell_survives_any_block_size(tmp_path_factory, cells, block, quoting):
    rows = [(f"0{number}", cell) for number, cell in enumerate(cells)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "BLOCK", block)
        text = tsv("patent_id summary_text", *rows, quoting=quoting)
        found = read(FORMAT, tmp_path_factory.mktemp("cells"), text)
    assert [tuple(row.values()) for row in found.side("patentsview.g_brf_sum_text")] == rows
    assert not found.rejects


def test_other_tables_are_skipped_and_a_users_own_is_left_alone(tmp_path):
    found = read(FORMAT, tmp_path, tsv("patent_id assignee_sequence assignee_id", ["1", 0, "a"]))
    assert found.skipped == {"PatentsView table that is not needed": 1}
    for header in [f"{PATENT} cpc_group", "patent_id patent_title patent_abstract", "id title"]:
        assert not recognised(FORMAT, tmp_path, tsv(header))


@needs_shared
def test_the_real_row_and_headers(tmp_path):
    folder = SHARED / "formats" / "patentsview"
    [row] = joined(tmp_path, [(folder / "g_patent.head.tsv").read_bytes()]).documents
    assert (row["id"], row["date"], row["n_claims"]) == ("US10000000B2", date(2018, 6, 19), 20)
    for path in (folder / "column_lists").glob("*.json"):
        names = [column["name"] for column in json.loads(path.read_text())]
        [reading] = read(FORMAT, tmp_path, tsv(" ".join(names), ["1"] * len(names))).readings
        table = path.stem.removeprefix("schema_")
        unneeded = table in ("g_assignee_disambiguated", "g_cpc_title")
        assert list(reading.side) == ([] if unneeded else [f"patentsview.{table}"])
