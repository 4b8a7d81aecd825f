import re
from datetime import date

import pytest

from patent_pipelines.errors import ParameterError
from patent_pipelines.locations import LOCATIONS
from patent_pipelines.parameters import parameter_names, resolve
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
        ({"tree": {"enabled": False}, "lightxml": {"enabled": False}}, "nothing reads the text"),
        ({"extraction": {"description": "textrank"}}, r"Give fields=title.abstract.claims.desc"),
        ({"test_from": "01/02/2020"}, "test_from cannot be"),
        ({"cpc_sparse": {"source": "x"}}, "belongs at the top level"),
    ],
)
def test_a_wrong_parameter_is_named(given, message):
    with pytest.raises(ParameterError, match=message):
        resolve({}, given, ["ipc_group"])


def test_pairs_ask_for_translation_unless_it_is_refused():
    asked = [{}, {"pairs": "x"}, {"pairs": "x", "translation": {"enabled": False}}]
    enabled = [resolve({}, given)["ipc_group"]["translation"]["enabled"] for given in asked]
    assert enabled == [False, True, False]


def test_the_manual_lists_exactly_the_parameters():
    listed = re.findall(
        r"^\| `([a-z_.]+)` \|", (PROJECT / "docs" / "parameters.md").read_text("utf-8"), re.M
    )
    assert sorted(listed) == sorted([*LOCATIONS, *parameter_names()])
