from datetime import date

import numpy as np
import pandas as pd
import pytest

from patent_pipelines.corpus.split import SplitOptions, Target, candidates, divide
from patent_pipelines.errors import InputError
from tests.builders import corpus_of, patents

TARGET = Target(system="cpc", level="subclass", fields=("title", "abstract"))
DAYS = pd.date_range("2010-01-01", periods=20)
NAMES = [f"doc-{n}" for n in range(20)]
LONG = "A pump whose rotor turns within a sealed housing, " * 3


@pytest.fixture
def parts(tmp_path_factory):
    def split(table, extra=None, test_from=None, seed=0, **options):
        corpus = corpus_of(tmp_path_factory.mktemp("split"), table, extra)
        documents = divide(
            candidates(corpus, TARGET), SplitOptions(**options), test_from, seed
        ).documents
        return documents.part.tolist()

    return split


def test_the_newest_documents_test_and_the_next_newest_tune(parts):
    assert parts(patents(20, date=DAYS[::-1])) == ["test"] * 4 + ["tune"] * 3 + ["fit"] * 13


def test_a_split_column_wins_over_dates_and_test_from(parts):
    table = patents(20, date=DAYS, split=["test"] * 5 + ["train"] * 15)
    assert parts(table, test_from=date(2010, 1, 18)) == ["test"] * 5 + ["fit"] * 12 + ["tune"] * 3


def test_a_split_column_can_name_the_tune_part(parts):
    split = ["tune"] * 2 + ["train"] * 13 + ["test"] * 5
    assert parts(patents(20, date=DAYS, split=split))[:3] == ["tune", "tune", "fit"]


def test_test_from_is_the_first_date_of_the_test_part(parts):
    assert (
        parts(patents(20, date=DAYS), test_from=date(2010, 1, 11))[9:] == ["tune"] + ["test"] * 10
    )


def test_without_dates_the_highest_numbers_tune(parts):
    table = patents(20, split=["test"] * 5 + ["train"] * 15)
    table["id"] = [f"US{9_999_982 + n}" for n in range(20)]
    assert parts(table)[5:] == ["fit"] * 12 + ["tune"] * 3


def test_a_hashed_split_follows_the_seed_and_not_the_row_order(parts):
    table = patents(20, id=NAMES)
    assert parts(table) == parts(table[::-1])[::-1] != parts(table, seed=1)
    assert parts(table).count("test") == 4


@pytest.mark.parametrize(
    "shared",
    [
        {"family": ["F1", "F1"]},
        {"abstract": [LONG, LONG.upper().replace(",", " ;")]},
        {"abstract": [LONG + "user's 1-2 cafe", LONG + "user’s\u00a01\u20132 café"]},
        {"title": ["Rotary pump", "Rotary pump"], "claims": ["Unread", "text"]},
        {"title": ["Rotary pump", "ROTARY PUMP."]},
        {"id": ["EP1234567A1", "EP1234567B1"]},
    ],
)
def test_a_relative_of_a_test_document_never_trains(parts, shared):
    table = patents(20, date=DAYS)
    for column, values in shared.items():
        table.loc[[0, 19], column] = values
    found = parts(table)
    assert (found[0], found[19]) == ("relative", "test")


def test_placeholders_make_no_relatives(parts):
    assert "relative" not in parts(patents(20, date=DAYS, abstract="Not available", family="-1"))


@pytest.mark.parametrize("seed", range(5))
def test_no_family_is_on_two_sides(parts, seed):
    random = np.random.default_rng(seed)
    table = patents(80, family=random.integers(1, 60, 80), date=random.choice(DAYS, 80))
    table["part"] = parts(table, order=["date", "random"][seed % 2], seed=seed)
    assert table[table.part != "relative"].groupby("family").part.nunique().max() == 1


@pytest.mark.parametrize("step", [1, -1])
def test_a_publication_is_held_out_once_by_its_fullest_row(parts, step):
    table = patents(20, split=["train"] * 16 + ["tune"] * 2 + ["test"] * 2)
    for row in (17, 19):
        table.loc[row, ["id", "lang", "title"]] = table.id[row - 1], "de", f"Pflug {row}"
    assert parts(table[::step])[::step][16:] == ["tune", "refit", "test", "relative"]


def test_extra_documents_only_train_and_leak_nothing(parts):
    table = patents(20, date=DAYS, family=NAMES)
    extra = patents(4, id=list("abcd"), title=["w x", "x y", "y z", "z w"], split="test")
    extra = extra.assign(date=DAYS[[0, 0, 0, 19]], family=[None, "doc-19", "doc-15", None])
    assert parts(table, extra)[20:] == ["fit", "relative", "refit", "later"]


def test_documents_without_codes_or_text_are_left_out(parts):
    table = patents(20, date=DAYS)
    table.loc[18, "cpc"], table.loc[19, "title"] = None, None
    table["description"] = "Not among the fields."
    assert parts(table)[18:] == ["unlabelled", "textless"]


@pytest.mark.parametrize(
    ("table", "test_from", "message"),
    [
        (patents(9), None, "At least 10"),
        (patents(20, split="test"), None, "the fit part has no labelled document"),
        (patents(20), date(2010, 1, 1), "test_from needs dates"),
        (patents(20, date=DAYS), date(2030, 1, 1), "the test part has no labelled document"),
        (patents(20, family="one"), None, "the fit part has no labelled document"),
    ],
)
def test_an_impossible_split_is_explained(parts, table, test_from, message):
    with pytest.raises(InputError, match=message):
        parts(table, test_from=test_from)
