import gzip
import json
import zipfile
from datetime import date, datetime

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from patent_pipelines.errors import InputError
from patent_pipelines.sources.members import members
from patent_pipelines.sources.tables import FORMAT, text
from patent_pipelines.sources.tables.loader import sheets
from patent_pipelines.sources.tables.names import Names
from tests.sources.tables.reading import as_csv, as_xlsx, read_content, read_file

TITLES = [
    "Procédé de préparation d'un gâteau à la crème, réfrigéré après la cuisson",
    'Dispositif de sécurité "léger" ; véhicule équipé d\'un tel système',
]
ROWS = [["Numéro", "Titre"], ["FR2706406A1", TITLES[0]], ["FR3012345B1", TITLES[1]]]
PLAIN = as_csv(ROWS, lineterminator="\n")


@pytest.mark.parametrize(
    "content",
    [
        *(
            PLAIN.encode(encoding)
            for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252", "mac-roman", "cp850")
        ),
        *(as_csv(ROWS, delimiter=delimiter) for delimiter in ";\t|"),
        as_csv(ROWS, lineterminator="\r"),
        "sep=;\n" + as_csv(ROWS, delimiter=";"),
        as_csv([["Brevets"], ["Titre :", "ma liste"], [], *ROWS[:2], ["", ""], *ROWS[2:]]),
        as_csv([["", *row, ""] for row in ROWS]),
        as_csv([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
        as_csv([*ROWS[:2], ROWS[0], ROWS[2]]),
        PLAIN.replace('""', '\\"'),
        PLAIN.replace(',"', ', "').replace('"\n', '" \n'),
        PLAIN + "\nExporté le 3 mai\n\x1a",
        gzip.compress(PLAIN.encode(), mtime=0),
        as_xlsx(cover=[["Title", "My list"], ["Author", "Me"]], data=[["Liste"], [], *ROWS]),
        as_xlsx(first=ROWS[:2], second=[ROWS[0], ROWS[2]]),
    ],
    ids=lambda _: "",
)
def test_the_way_that_a_table_is_saved_changes_nothing(tmp_path, content):
    read = read_content(tmp_path, content)
    assert (read["id"], read["title"], read.rejects) == (["FR2706406A1", "FR3012345B1"], TITLES, [])


@pytest.mark.parametrize(
    "save",
    [
        *(
            lambda table, orient=orient: table.to_json(orient=orient, indent=1)
            for orient in ("records", "columns", "split", "index", "table")
        ),
        lambda table: table.to_json(orient="records", lines=True),
        lambda table: json.dumps(table.to_dict("list")),
        lambda table: json.dumps({"total": 2, "results": table.to_dict("records")}),
        lambda table: table.to_parquet(),
    ],
)
def test_any_layout_of_json_is_a_table(tmp_path, save):
    table = pd.DataFrame({"id": ["a", "b"], "title": TITLES, "ipc": [["A21D13/00", "A21B"], None]})
    read = read_content(tmp_path, save(table))
    assert read["id"] == ["a", "b"]
    assert (read["title"], read["ipc"]) == (TITLES, [["A21D13/00", "A21B"], None])


def test_a_bad_line_of_json_costs_only_itself_and_a_late_key_is_a_column(tmp_path):
    lines = '{"id": 1, "title": "Pump"}\n{"id": 2, "tit\n\n{"id": "c", "abstract": "A \\ud83d"}\n'
    read = read_content(tmp_path, lines)
    assert (read["id"], read["abstract"]) == (["1", "c"], [None, "A ?"])
    assert [position for position, _ in read.rejects] == ["row 2"]


def test_an_accent_after_megabytes_of_ascii_is_read(tmp_path):
    rows = [["id", "title", "lang"], ["a", "x " * 1_200_000, "en"], ["b", TITLES[0], "fr"]]
    assert read_content(tmp_path, as_csv(rows).encode("cp1252"))["title"][1] == TITLES[0]


def test_ragged_rows_are_rejected_and_never_shifted(tmp_path):
    rows = ["id,title,abstract", "a,Pump,", "b,Pump, quiet,", "c,Pump", 'd,"Open,x', "e,Tap,x"]
    read = read_content(tmp_path, "\n".join(rows))
    assert read["id"] == ["a", "e"]
    assert [position for position, _ in read.rejects] == ["row 3", "row 4", "row 5"]


def test_quotes_are_text_in_a_tsv_without_quoting(tmp_path):
    titles = ['"Smart" pump', '"Open valve', 'A 5" disk', "Tap"]
    lines = ["id\ttitle", *(f"{n}\t{title}" for n, title in enumerate(titles))]
    assert read_content(tmp_path, "\n".join(lines))["title"] == titles


def test_a_workbook_keeps_numbers_dates_and_merged_cells(tmp_path):
    rows = [
        ["id", "title", "date", "ipc"],
        [7654321.0, "Pump", datetime(2011, 2, 3, 12), "F04B"],
        [None, None, None, "F16K"],
        ["x", 1984, "25/12/2012", None],
    ]
    read = read_content(tmp_path, as_xlsx(merged=["A2:A3"], data=rows))
    assert (read["id"], read["title"]) == (["7654321", "x"], ["Pump", "1984"])
    assert read["date"] == [date(2011, 2, 3), date(2012, 12, 25)]
    assert read.side["facts"] == [{"id": "7654321", "origin": "table", "ipc": ["F16K"]}]


def test_an_ods_workbook_is_read(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, r))}</table:table-row>" for r in ROWS
    )
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="a">{rows}</table:table>')
    assert read_file(tmp_path / "t.ods", tmp_path)["title"] == TITLES


def test_the_loader_gives_the_users_own_cells_and_row_numbers(tmp_path):
    (tmp_path / "t.csv").write_text("My list\nTitre ,Note,Note\nPompe,007,n/a\n\nVanne,,x\n")
    for member in members(tmp_path / "t.csv", tmp_path):
        (sheet,) = sheets(member, Names({}).score)
        (batch,) = sheet.batches()
    assert batch.cells.column_names == sheet.header == ["Titre ", "Note", "Note"]
    assert [column.to_pylist() for column in batch.cells.columns[1:]] == [["007", ""], ["n/a", "x"]]
    assert batch.numbers == [3, 5]


def test_a_partitioned_table_keeps_its_partition_columns(tmp_path):
    table = pd.DataFrame({"id": ["a"], "title": ["Pump"], "split": ["test"]})
    table.to_parquet(tmp_path / "parts", partition_cols=["split"])
    assert read_file(next(tmp_path.rglob("*.parquet")), tmp_path)["split"] == ["test"]


@pytest.mark.parametrize(
    "content",
    [b"", b"%PDF-1.4\n1 0 obj", bytes(range(256)), b"\n<!ENTITY a 'b'>", "<a/>".encode("utf-16")],
)
def test_markup_and_binary_files_are_no_tables(tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content)
    assert [FORMAT.recognises(m) for m in members(tmp_path / "t.csv", tmp_path)] == [False]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PAR1 cut", "(?i)parquet"),
        (b"\xd0\xcf\x11\xe0 cut", "workbook"),
        (b'[{"id": ', "not valid JSON"),
        (b"id,title\na," + b"x" * 200, "Line 2 is over"),
    ],
)
def test_a_file_that_is_lost_whole_says_why(tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(text, "LARGEST_DOCUMENT", 100)
    with pytest.raises(InputError, match=message):
        read_content(tmp_path, content)


_WORDS = st.text("abé œ,;|\t\"'\\\n#5", max_size=20).map(lambda inner: f"Le {inner} fin")
_DOCUMENT = st.tuples(
    _WORDS,
    _WORDS,
    st.dates(date(1900, 3, 1), date(2025, 1, 1)),
    st.lists(st.sampled_from(["A01B1/02", "H01M10/0562", "G06F"]), min_size=1, unique=True),
)


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=120,
    suppress_health_check=list(HealthCheck),
)
@given(
    documents=st.lists(_DOCUMENT, min_size=1, max_size=4),
    order=st.permutations(range(5)),
    above=st.sampled_from([[], [["Export"]], [["Title", "x"], []]]),
    day=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%d.%m.%Y %H:%M", "%Y%m%d", "%d %B %Y"]),
    between=st.sampled_from(["; ", ",", "\n", " ", "|"]),
    delimiter=st.sampled_from([*",;\t|", None]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_documents_come_back_as_they_were_saved(
    tmp_path, documents, order, above, day, between, delimiter, line_end, encoding
):
    rows = [["ID", "Titre", "ABRÉGÉ", "Date de publication", "CIB"]]
    for number, (title, abstract, published, codes) in enumerate(documents):
        rows.append([f"d{number}", title, abstract, published.strftime(day), between.join(codes)])
    rows = above + [[row[place] for place in order] for row in rows]
    if delimiter:
        content = as_csv(rows, delimiter=delimiter, lineterminator=line_end).encode(encoding)
    else:
        content = as_xlsx(data=rows)
    read = read_content(tmp_path, content, date_order="dmy")
    assert [(d["title"], d["abstract"], d["date"], d["ipc"]) for d in read.documents] == documents
