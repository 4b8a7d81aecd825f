import pandas as pd
import pytest
from scipy import stats

from patent_pipelines.corpus.split import Target
from patent_pipelines.evaluation import cpc_study
from patent_pipelines.evaluation.cpc_tables import PUBLISHED
from patent_pipelines.features.counted import CountedCorpus
from tests.builders import corpus_of, patents

TARGET = Target(system="cpc", level="subclass", fields=("title",))


def study(project, **options):
    return project.run("--pipeline", "cpc_study", study__repeats=3, **options)


def cells(project):
    return pd.read_parquet(project.data / "07_model_output" / "cpc_study" / "cells.parquet")


@pytest.fixture
def calls(monkeypatch):
    """The arguments of each counting of text and of each fitting of features."""
    seen = {"count": [], "fit": []}
    for name, log in seen.items():

        def spy(*arguments, original=getattr(CountedCorpus, name), log=log, **named):  # noqa: B008
            log.append(arguments)
            return original(*arguments, **named)

        monkeypatch.setattr(CountedCorpus, name, spy)
    return seen


def test_the_tables_have_every_variant_with_its_interval(project):
    study(project)
    variants = project.metrics("cpc_study")["variants"]
    assert list(variants) == [*PUBLISHED, "grid + selective, no citations"]
    scores = cells(project).query("variant == 'grid + tree'").micro_f1
    low, high = stats.t.interval(0.95, 2, scores.mean(), stats.sem(scores))
    assert variants["grid + tree"]["micro_f1"] == pytest.approx((low + high) / 2)
    assert variants["grid + tree"]["micro_f1_ci"] == pytest.approx((high - low) / 2)
    assert "Synthetic data." in project.page("cpc_study")
    children = [run for run in project.runs("cpc_study") if "mlflow.parentRunId" in run.data.tags]
    assert {run.info.run_name for run in children} == set(variants)


def test_text_is_read_once_and_tuning_never_sees_the_scored_documents(project, calls):
    study(project)
    assert len(calls["count"]) == 1
    pools = pd.read_parquet(project.data / "03_primary" / "cpc_study" / "split" / "parts.parquet")
    scoring = (pools.part == "test").to_numpy()
    (_, tuning_rows, tuning_hidden), *repeats = calls["fit"]
    assert not scoring[tuning_rows].any() and tuning_hidden[scoring].all()
    assert len({tuple(rows) for _, rows, _ in repeats}) == 3
    for _, rows, hidden in repeats:
        assert scoring[rows].all() and not hidden[rows].any()
        assert (len(rows), hidden.sum()) == (210, 90)


def test_an_interrupted_study_resumes_to_the_same_result(project, calls, monkeypatch):
    score = cpc_study.Trial.score

    def until_the_third_repeat(*arguments):
        if len(calls["fit"]) == 4:
            raise KeyboardInterrupt
        return score(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(cpc_study.Trial, "score", until_the_third_repeat)
        study(project, fails=True)
    study(project)
    assert len(calls["fit"]) == 5
    study(project, data_dir="clean")
    clean = pd.read_parquet(
        project.folder / "clean" / "07_model_output" / "cpc_study" / "cells.parquet"
    )
    pd.testing.assert_frame_equal(cells(project), clean)


def test_2010_tunes_and_2011_scores(tmp_path):
    dates = ["2009-06-01"] * 3 + ["2010-06-01"] * 7 + ["2011-06-01"] * 12 + ["2012-06-01"] * 2
    pools = cpc_study.choose_pools(corpus_of(tmp_path, patents(24, date=dates)), TARGET, None, 0)
    assert pools.rows("fit", "tune").tolist() == list(range(3, 10))
    assert pools.rows("test").tolist() == list(range(10, 22))


def test_a_few_documents_of_2010_are_no_pool(tmp_path):
    table = patents(24, date=["2010-06-01"] * 2 + ["2011-06-01"] * 22)
    assert (
        len(cpc_study.choose_pools(corpus_of(tmp_path, table), TARGET, None, 0).rows("test")) == 12
    )


def test_extra_documents_train_every_repeat_and_are_never_held_out(project, calls, demo_documents):
    demo_documents[100:].to_parquet(project.folder / "own.parquet")
    demo_documents[:100].to_parquet(project.folder / "extra.parquet")
    study(project, source="own.parquet", extra="extra.parquet")
    assert len(calls["fit"]) == 4
    for _, rows, hidden in calls["fit"]:
        assert set(range(500, 600)) <= set(rows) and not hidden[500:].any()
