from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from patent_pipelines.evaluation.answers import Answers
from patent_pipelines.evaluation.evaluate import automatic
from patent_pipelines.scheme.scheme import Scheme
from tests.builders import codes

TRUE = [["A01B1/02", "B60L3/04"], ["G06F", "B60L3/04"], ["G06F"], ["A01B1/02"]]
SUGGESTED = ["B60L3/04", "B60L3/04", "A01B1/02", "B60L3/04"]


def answers(times=1):
    rows = pd.DataFrame({"document": range(4 * times), "symbol": SUGGESTED * times})
    rows = rows.assign(level="subgroup", rank=1, selected=True, probability=0.5)
    true = codes(TRUE * times)
    return Answers.of(rows, true, Scheme.empty("ipc").including(true), "subgroup")


def test_the_first_symbol_is_the_first_that_reaches_the_level():
    figures = answers().figures()
    assert (figures["documents"], figures["p_at_1"], figures["first_symbol_hit"]) == (
        3,
        2 / 3,
        1 / 3,
    )
    assert figures["calibration_error"] == pytest.approx(1 / 6)
    assert {name: own["p_at_1"] for name, own in answers().by_section().items()} == {
        "A": 0.5,
        "B": 1,
    }
    (pair,) = answers().confusions()
    assert (pair["true"], pair["suggested"], pair["documents"]) == ("A01B1/02", "B60L3/04", 1)


def test_an_interval_is_as_wide_as_the_binomial_one():
    low, high = answers(100).intervals()["p_at_1"]
    assert (low + high) / 2 == pytest.approx(2 / 3)
    assert (high - low) / 2 == pytest.approx(1.96 * np.sqrt(2 / 9 / 300), rel=0.15)


def test_a_decided_group_is_judged_by_the_schemes_tree_and_not_by_digits():
    scheme = Scheme.empty("cpc").including(codes([["A01C1/00"]]))
    indexing = {"level": "subgroup", "symbol": "A01C2001/048", "parent": 3}
    labels = pa.concat_tables(
        [scheme.labels, pa.Table.from_pylist([indexing], scheme.labels.schema)]
    )
    decided = pd.DataFrame(
        {"id": list("abc"), "automatic": True, "level": "group", "symbol": "A01C1/00"}
    )
    classifier = SimpleNamespace(
        scheme=replace(scheme, labels=labels), levels=["group"], decide=lambda *_: decided
    )
    true = pa.table({"id": list("cba"), "cpc": codes([["A01C"], ["B60L3/04"], ["A01C2001/048"]])})
    assert automatic(classifier, None, true, 0.9)["achieved"] == 1 / 2
