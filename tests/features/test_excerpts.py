import pandas as pd
import pytest

from patent_pipelines.corpus.schema import TEXT_FIELDS, conform
from patent_pipelines.features.excerpts import LONGEST_EXCERPT, Excerpter, ExtractionOptions

CENTRAL = "The rotor drives a pump and fills a tank."
DOCUMENTS = conform(
    pd.DataFrame(
        {
            "lang": ["en", "fr", "en"],
            "title": ["WINDMILL.", None, "Bare"],
            "abstract": ["It turns.", "Elle tourne.", None],
            "claims": ["1. A mill comprising a rotor (2).", "Néant", None],
            "description": [
                f"A rotor hums. {CENTRAL} A pump leaks. A tank rusts.",
                "x " * 9000,
                None,
            ],
        }
    )
)


def excerpts(fields=TEXT_FIELDS, **options):
    return (
        Excerpter(fields=fields, options=ExtractionOptions(**options))
        .excerpts(DOCUMENTS)
        .to_pydict()
    )


def test_each_view_is_the_opening_of_its_fields():
    views = excerpts()
    assert views["abstract"] == ["Windmill. It turns.", "Elle tourne.", "Bare"]
    assert (len(views["description"][1]), views["description"][2]) == (LONGEST_EXCERPT, None)
    assert excerpts(("abstract",)).keys() == {"lang", "abstract"}


def test_textrank_keeps_the_title_in_front_but_makes_no_text_of_it():
    first, _, last = excerpts(description="textrank")["description"]
    assert (first, last) == (f"Windmill. {CENTRAL}", None)


def test_claims_without_a_triple_stay_as_they_are():
    for parser in ("fr_core_news_md", "en_core_web_sm"):
        pytest.importorskip(parser)
    english, french, absent = excerpts(claims="sao")["claims"]
    assert english.endswith("mill comprises a rotor.")
    assert (french, absent) == ("Néant", None)
