import pandas as pd
import pytest

from patent_pipelines.corpus.split import SplitOptions, Target, candidates, divide
from patent_pipelines.errors import InputError
from patent_pipelines.sources.pairs import read_pairs
from patent_pipelines.translation.pairs import Pairs
from tests.builders import corpus_of, patents

SECRET = "Le soc de la charrue est fixé au versoir par deux boulons à tête fraisée."


@pytest.fixture(params=["abstract", "description"])
def divided(tmp_path, request):
    table = patents(20, split=["train"] * 18 + ["test"] * 2, family=[None] * 17 + ["f", "f", None])
    corpus = corpus_of(tmp_path, table.assign(**{request.param: [None] * 19 + [f"Soc. {SECRET}"]}))
    target = Target(system="cpc", level="subclass", fields=("title",))
    split = divide(candidates(corpus, target), SplitOptions(), None, 0)

    def run(rows, columns=("patent_id", "en", "fr", "split")):
        pd.DataFrame(rows, columns=columns).to_parquet(tmp_path / "pairs.parquet")
        return Pairs.divide(read_pairs([tmp_path / "pairs.parquet"]), corpus, split, 0)

    return run


def test_no_pair_of_a_test_patent_or_its_relatives_trains(divided):
    pairs = divided(
        [
            ("US 7,000,018 A1", "by number", "par numéro", "train"),
            ("US7000017B2", "by family", "par famille", "train"),
            ("EP1111111", "The share is fixed to the mouldboard by two bolts.", SECRET, "train"),
            ("EP1111111", "its title", "son titre", "train"),
            ("US7000001B2", "a training patent", "un brevet appris", "train"),
            ("EP2222222A1", "a judge", "un juge", "test"),
            ("EP2222222B1", "its claim", "sa revendication", "train"),
            ("EP3333333", "A judge.", "Un arbitre.", "train"),
            ("EP4444444", "as in claim 1", "selon la revendication 2", "train"),
            ("EP4444444", "short", "bien trop long pour être la traduction", "train"),
        ]
    )
    assert (pairs.train.en.tolist(), pairs.test.en.tolist()) == (["a training patent"], ["a judge"])
    assert list(pairs.left_out.values()) == [4, 2, 2]


def test_without_a_split_column_whole_patents_judge(divided):
    rows = [(f"EP{1000 + n // 3}", f"valve {n}", f"vanne {n}") for n in range(90)]
    pairs = divided(rows, ("Patent_ID", "EN", " fr"))
    assert (len(pairs.train), len(pairs.test)) == (81, 9)
    assert not set(pairs.train.patent_id) & set(pairs.test.patent_id)
    assert len(divided([row[1:] for row in rows], ("en", "fr")).test) == 9


def test_pairs_that_all_fall_away_say_why(divided):
    with pytest.raises(InputError, match="1 of a test document"):
        divided([("US7000018", "valve", "vanne", "train"), ("EP1234", "lid", "couvercle", "test")])
