import gzip

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from patent_pipelines.errors import InputError
from patent_pipelines.sources.parallel_text import FORMATS, LINES, aligned
from patent_pipelines.sources.reading import PAIR_SCHEMA, PAIRS
from tests.sources.readings import read, recognised

BY_LINE, BY_COLUMN = FORMATS
EN = ["The pump has a housing and two vanes.", '"Vane" means a blade of the wheel.']
FR = ["La pompe comprend un carter et deux palettes.", "Une palette est une lame de la roue."]


def tsv(*rows):
    return "".join("\t".join(row) + "\r\n" for row in rows)


@pytest.mark.parametrize("step", [1, -1])
def test_the_languages_of_two_columns_are_found(tmp_path, step):
    quoted = '"""Vane"" means a blade of the wheel."'
    rows = [(FR[0], EN[0]), (FR[1], quoted), ("Seule.", ""), ("cut",)]
    found = read(BY_COLUMN, tmp_path, tsv(*(row[::step] for row in rows)), "en-fr.txt")
    assert [(pair["en"], pair["fr"]) for pair in found.side(PAIRS)] == [*zip(EN, FR, strict=True)]
    assert found.rejects == [("line 4", "1 cells, not 2")]
    assert found.skipped == {"sentence without a translation": 1}
    assert found.tables(PAIRS)[0].schema == PAIR_SCHEMA


def test_raw_alignments_give_the_patent_and_their_name_the_text_type(tmp_path):
    rows = [("FR-2700001-A1", "US-5500001-A", FR[n], EN[n], "0.9") for n in (0, 1)]
    pair = read(BY_COLUMN, tmp_path, tsv(*rows), "FR-EN-2001-Claim.tab").side(PAIRS)[1]
    assert (pair["en"], pair["patent_id"], pair["text_type"]) == (EN[1], "FR2700001A1", "claims")


def test_other_languages_are_refused_by_name(tmp_path):
    with pytest.raises(InputError, match="'de' and 'en'"):
        read(BY_COLUMN, tmp_path, tsv(("Die Pumpe hat ein Gehäuse und zwei Flügel.", EN[0])))


@pytest.mark.parametrize(
    "rows",
    [
        [("en", "fr"), *zip(EN, FR, strict=True)],
        [("English text", "Texte (FR)"), *zip(EN, FR, strict=True)],
        [("text_en", "Texte en français"), *zip(EN, FR, strict=True)],
        [("Title of the invention", "CPC"), (EN[0], "F04C2/00")],
        [("A01B0001000000", EN[0])],
        [EN],
        [],
    ],
)
def test_tables_with_a_header_and_lists_of_codes_are_left_alone(tmp_path, rows):
    assert not recognised(BY_COLUMN, tmp_path, tsv(*rows))


def stored(folder, files):
    paths = []
    for name, content in files.items():
        paths.append(folder / f"{name}.parquet")
        pq.write_table(
            pa.concat_tables(read(BY_LINE, folder, content, name).tables(LINES)), paths[-1]
        )
    return paths


def test_lines_stay_aligned_past_blank_and_unreadable_ones(tmp_path):
    files = {
        "titles.fr.gz": gzip.compress(b"un\r\ndeux\r\n\xe9\r\nquatre"),
        "b.en": "".join(f"en {n}\n" for n in range(20000)),
        "titles.en": "one\n\nthree\nfo\u2028ur\n",
        "b.fr": "".join(f"fr {n}\n" for n in range(20000)),
    }
    pairs = pa.concat_tables(aligned(stored(tmp_path, files))).to_pylist()
    assert [(pair["en"], pair["fr"], pair["text_type"]) for pair in pairs] == [
        *((f"en {n}", f"fr {n}", None) for n in range(20000)),
        ("one", "un", "title"),
        ("fo\u2028ur", "quatre", "title"),
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.en": "x\n", "b.fr": "x\n"}, "a.en has no partner. Add a.fr"),
        ({"a.en": "x\ny\n", "a.fr": "x\n"}, "a.en has 2 lines and a.fr has 1"),
    ],
)
def test_files_that_do_not_align_are_named(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        list(aligned(stored(tmp_path, files)))
