import re
from datetime import date
from xml.etree import ElementTree

from patent_pipelines.sources.epo_analytics import FORMAT
from patent_pipelines.sources.reading import PAIRS
from tests.builders import SHARED, needs_shared
from tests.sources.readings import read


def line(lang, part, text, number="0700001", day="1999-03-10"):
    return f"EP\t{number}\tB1\t{day}\t{lang}\t{part}\t{text}\n"


def claims(*texts):
    return "".join(f'<claim num="1"><claim-text>{text}</claim-text></claim>' for text in texts)


GRANT = (
    line("en", "TITLE", '"Nuts" & bolts')
    + line("fr", "TITLE", "Écrous &amp; boulons")
    + line("en", "DESCR", '<heading>Field</heading><p id="1">H<sub>2</sub>O\tflows.</p>')
    + line("en", "CLAIM", claims("A nut with:<claim-text>a hole.</claim-text>", "A bolt."))
    + line("fr", "CLAIM", claims("Écrou troué.", "Boulon."))
    + line("en", "PDFEP", "https://example.org/?a=1&b=2")
)


def test_each_language_is_a_document_and_translations_are_pairs(tmp_path):
    found = read(FORMAT, tmp_path, GRANT)
    english, french = found.documents
    assert {name: value for name, value in english.items() if value} == {
        "id": "EP0700001B1",
        "lang": "en",
        "origin": "epo",
        "date": date(1999, 3, 10),
        "title": '"Nuts" & bolts',
        "claims": "A nut with: a hole.\nA bolt.",
        "description": "Field\nH2O flows.",
        "n_claims": 2,
    }
    assert (french["lang"], french["description"]) == ("fr", None)
    assert [(pair["en"], pair["fr"], pair["text_type"]) for pair in found.side(PAIRS)] == [
        ('"Nuts" & bolts', "Écrous & boulons", "title"),
        ("A nut with: a hole.", "Écrou troué.", "claims"),
        ("A bolt.", "Boulon.", "claims"),
    ]


def test_a_bad_line_costs_only_itself(tmp_path):
    text = (
        line("en", "TITLE", "Pump", "0700002")
        + line("en", "ABSTR", "<p>a < b</p", "0700002")
        + "\nEP\t07\n"
        + line("en", "TITLE", "Tap", "0700003", "1999-02-30")
        + line("en", "PDFEP", "link", "0700004")
        + line("en", "TITLE", "Pump again", "0700002", "2000-01-05")
    )
    found = read(FORMAT, tmp_path, text)
    assert [(row["title"], row["date"].year) for row in found.documents] == [
        ("Pump", 1999),
        ("Pump again", 2000),
    ]
    assert [place for place, _ in found.rejects] == ["line 2", "line 4", "line 5"]
    assert found.skipped == {"no text": 1}


@needs_shared
def test_the_real_sample_keeps_every_character(tmp_path):
    content = (SHARED / "formats" / "epo_text_analytics" / "sampleEP0600000.txt").read_bytes()
    found = read(FORMAT, tmp_path, content)
    rows = {(row["id"], row["lang"]): row for row in found.documents}
    assert (len(rows), len(found.side(PAIRS)), found.rejects) == (9, 3, [])
    fields = {"TITLE": "title", "ABSTR": "abstract", "CLAIM": "claims", "DESCR": "description"}
    for cells in content.decode().splitlines():
        _, number, kind, _, lang, part, text = cells.split("\t")
        if part in fields:
            ours = rows[f"EP{number}{kind}", lang][fields[part]]
            root = ElementTree.fromstring(f"<a>{text}</a>")
            assert re.sub(r"\s", "", ours) == re.sub(r"\s", "", "".join(root.itertext()))
            assert part != "CLAIM" or len(ours.splitlines()) == len(root.findall("claim"))
