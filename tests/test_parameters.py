import re
from datetime import date

import pytest

from patent_pipelines.errors import ParameterError
from patent_pipelines.parameters import known_names, resolve
from patent_pipelines.scorers.panel import KINDS
from tests.builders import PROJECT


def test_the_command_line_beats_a_pipelines_block_which_beats_the_top_level():
    configured = {
        "tree": {"beam": 1, "passes": 1, "cost": 1.5},
        "ipc_group": {"tree": {"beam": 2, "passes": 2}},
    }
    resolved = resolve(configured, {"tree": {"beam": 3}})
    trees = [resolved[name]["tree"] for name in ("ipc_group", "cpc_sparse")]
    assert [(tree["beam"], tree["passes"], tree["cost"]) for tree in trees] == [
        (3, 2, 1.5),
        (3, 1, 1.5),
    ]


@pytest.mark.parametrize("written", [2020, 20200101, "2020-01-01"])
def test_test_from_takes_a_year_or_a_date(written):
    assert resolve({}, {"test_from": written})["cpc_sparse"]["test_from"] == date(2020, 1, 1)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"tre": {"beam": 3}}, "no parameter 'tre.beam'. Did you mean 'tree.beam'"),
        ({"fields": "title+abstrct"}, "fields cannot be 'abstrct'"),
        ({"tree": {"beam": 0}}, "tree.beam cannot be 0"),
        ({k: {"enabled": False} for k in KINDS if k != "titles"}, "nothing learns the text"),
        ({"extraction": {"description": "textrank"}}, r"Give fields=title.abstract.claims.desc"),
        ({"test_from": "01/02/2020"}, "test_from cannot be"),
        ({"cpc_sparse": {"source": "x"}}, "belongs at the top level"),
        ({"cpc_sparse": {"download": {"sources": "europat"}}}, "belongs at the top level"),
        ({"download": {"source": "europat"}}, "Did you mean 'download.sources'"),
        ({"sources": "europat"}, "Did you mean 'download.sources'"),
        ({"download": "europat"}, "block of parameters, such as download.sources"),
        ({"download": {"sources": "hupd"}}, "download.sources cannot be 'hupd'.*'hupd_sample'"),
        ({"download": {"urls": {"europat": "x.zip"}}}, "download.urls.europat cannot be"),
        ({"download": {"first_date": 2020}}, r"^download.first_date \(2020-01-01\) is after"),
    ],
)
def test_a_wrong_parameter_is_named(given, message):
    with pytest.raises(ParameterError, match=message):
        resolve({}, given, ["ipc_group"])


def test_a_top_level_block_has_layers_too_and_its_dates_span_whole_years_or_months():
    configured = {"download": {"sources": "europat", "first_date": 2004, "last_date": 2005}}
    assert resolve(configured, {})["download"]["last_date"] == date(2005, 12, 31)
    block = resolve(configured, {"download": {"last_date": "2004-02"}})["download"]
    assert block["sources"] == ("europat",)
    assert (block["first_date"], block["last_date"]) == (date(2004, 1, 1), date(2004, 2, 29))


def test_pairs_ask_for_translation_unless_it_is_refused():
    asked = [{}, {"pairs": "x"}, {"pairs": "x", "translation": {"enabled": False}}]
    enabled = [resolve({}, given)["ipc_group"]["translation"]["enabled"] for given in asked]
    assert enabled == [False, True, False]


def test_the_manual_lists_exactly_the_parameters():
    listed = [
        name
        for page, prefix in {"parameters.md": "", "download.md": "download"}.items()
        for name in re.findall(
            rf"^\| `({prefix}[a-z_.]+)` \|", (PROJECT / "docs" / page).read_text("utf-8"), re.M
        )
    ]
    assert sorted(listed) == sorted(known_names())
