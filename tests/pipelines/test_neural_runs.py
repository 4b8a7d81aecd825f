import logging
import shutil

import pandas as pd
import pytest
import yaml

from patent_pipelines import Classifier
from patent_pipelines.errors import InputError
from patent_pipelines.evaluation.ipc_study import IpcStudy
from patent_pipelines.evaluation.ipc_tables import COMPARISONS
from patent_pipelines.lightxml.options import MULTILINGUAL_ENCODER
from patent_pipelines.neural import training
from patent_pipelines.parameters import STAGES, resolve
from patent_pipelines.translation.pairs import Pairs
from patent_pipelines.translation.translator import Translator
from tests.builders import PROJECT, pretrained


@pytest.fixture
def tiny(encoder):
    return {
        "lightxml__encoders": encoder,
        "lightxml__epochs": 3,
        "lightxml__fine_tune": False,
        "split__folds": 1,
    }


@pytest.fixture
def log(caplog, project):
    """The command sets logging up anew, which takes pytest's handler off the root."""
    logger = logging.getLogger("patent_pipelines")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KEDRO_LOGGING_CONFIG", str(project.folder / "conf" / "logging.yml"))
        with caplog.at_level("INFO", logger.name):
            yield caplog


def test_the_french_demo_runs_from_nothing_with_the_default_encoder(project, french_documents):
    pretrained(MULTILINGUAL_ENCODER)
    project.run("--pipeline", "ipc_subgroup")
    metrics, predictions = project.metrics("ipc_subgroup"), project.predictions("ipc_subgroup")
    assert {"tree", "lightxml_abstract", "lightxml_claims"} <= set(metrics["model"]["signals"])
    assert metrics["levels"]["subgroup"]["p_at_1"] > 0.6
    assert predictions.id.str.startswith("FR").all() and predictions.synthetic.all()
    run = project.runs("ipc_subgroup")[0].info.run_id
    for curve in ("loss", "p_at_5"):
        assert len(project.client().get_metric_history(run, f"lightxml.abstract.{curve}")) > 3

    shutil.move(project.data / "06_models" / "ipc_subgroup", project.folder / "moved")
    shutil.rmtree(project.data)
    tested = french_documents[french_documents.id.isin(predictions.id)]
    answers = Classifier.load(project.folder / "moved").predict(tested)
    pd.testing.assert_frame_equal(answers, predictions, atol=1e-4)


def test_each_stage_runs_alone_and_names_what_must_come_first(project, tiny):
    advice = project.run("--pipeline", "lightxml", fails=True)
    assert advice.rstrip().endswith("First run: kedro run --pipelines translate,extract")
    for stage in STAGES:
        project.run("--pipeline", stage, **tiny)
    assert "lightxml_abstract" in project.metrics("ipc_subgroup")["model"]["signals"]
    assert project.runs("lightxml")[0].data.params["lightxml.epochs"] == "3"
    project.run("--pipeline", "ipc_subgroup", **tiny)
    assert not [name for name in project.runs("ipc_subgroup")[0].data.metrics if "seconds" in name]
    assert "other inputs" in project.run("--pipeline", "ensemble", fails=True)


@pytest.mark.parametrize("pipeline", ["ipc_group", "cpc_subgroup"])
def test_the_other_pipelines_report_their_level(project, tiny, pipeline):
    project.run("--pipeline", pipeline, extraction__claims="textrank", refit=True, **tiny)
    saved = Classifier.load(project.data / "06_models" / pipeline)
    assert saved.manifest["documents"] == 600
    assert len(saved.predict(pd.DataFrame({"title": ["Rotor"]}))) >= 5
    metrics = project.metrics(pipeline)
    level, figures = metrics["levels"].popitem()
    assert f"{metrics['model']['system']}_{level}" == pipeline
    assert figures["r_at_5_per_document"] > figures["r_at_1_per_document"] > 0.4


def test_a_changed_encoder_folder_is_not_mistaken_for_the_old_one(project, tiny, encoder):
    folder = shutil.copytree(encoder, project.folder / "mine")
    params = tiny | {"lightxml__encoders": folder, "fields": "title"}
    project.run("--pipeline", "ipc_group", **params)
    (folder / "config.json").write_text((folder / "config.json").read_text() + " ")
    project.run("--pipeline", "ipc_group", **params)
    assert "seconds.ipc_group.train_lightxml" in project.runs("ipc_group")[0].data.metrics


def test_fine_tuning_resumes_after_an_interruption(project, tiny, monkeypatch, log):
    def interrupt(curve, step, _):
        if step > 12 and curve == "lightxml.abstract":
            raise KeyboardInterrupt

    params = tiny | {"lightxml__fine_tune": True, "lightxml__batch_size": 32, "fields": "abstract"}
    with monkeypatch.context() as patch:
        patch.setattr(training, "CHECKPOINT_SECONDS", 0)
        patch.setattr(training, "record", interrupt)
        project.run("--pipeline", "ipc_group", fails=True, **params)
    project.run("--pipeline", "ipc_group", **params)
    assert "Resuming lightxml.abstract after step 21 of 33" in log.text
    assert not list(project.data.rglob("*.checkpoint"))


def test_the_paper_environment_compares_counts_and_runs_its_method(
    project, encoder, french_documents, log
):
    french_documents.drop(columns="description").to_parquet(project.data / "01_raw" / "fr.parquet")
    project.run("--pipeline", "ipc_subgroup", "--env", "paper", lightxml__encoders=encoder)
    assert [line.split()[-2:] for line in log.messages if "test doc" in line] == [["120", "28,017"]]
    assert "Only 0% of the documents have a description" in log.text
    model = project.metrics("ipc_subgroup")["model"]
    assert model["signals"] == ["lightxml_abstract", "lightxml_claims"]
    assert model["scorers"]["lightxml"]["fine_tuned"] and model["ranking"]["ranker"] == "weighted"
    with pytest.raises(InputError, match="no title or abstract or claims"):
        classifier = Classifier.load(project.data / "06_models" / "ipc_subgroup")
        classifier.predict(french_documents[["description"]])


def test_the_paper_environment_warns_of_thin_citations(project, demo_documents, log):
    demo_documents.assign(cites=None).to_parquet(project.data / "01_raw" / "us.parquet")
    project.run("--env", "paper", "--to-nodes", "cpc_sparse.split_corpus")
    assert "221,206" in log.text and "Only 0% of the documents cite" in log.text


def test_the_paper_environment_names_the_papers_three_encoders():
    configured = yaml.safe_load((PROJECT / "conf" / "paper" / "parameters.yml").read_text())
    del configured["cpc_sparse"]
    settings = resolve(configured, {}, ["ipc_study"])["ipc_study"]["lightxml"]
    assert [name.split("/")[1][:5] for name in settings["encoders"]] == ["camem", "bert-", "xlm-r"]


@pytest.fixture
def augmented(project, french_documents, t5, monkeypatch):
    """Parameters for a French source with extra documents, and a translator that only marks."""
    source = french_documents[200:].assign(family=lambda table: table.id)
    extra = french_documents[:200].assign(lang=["fr", "en"] * 100, family=None, claims=None)
    extra.loc[1, "family"] = source.id.iloc[-1]
    extra.loc[3, "date"] = source.date.iloc[-1]
    extra.loc[5, "abstract"] = "The English of a test document."
    extra.loc[7, "id"] = extra.id[6]
    words = {extra.abstract[5]: source.abstract.iloc[-2] + " " + source.abstract.iloc[-3]}
    source.loc[source.index[-2], "abstract"] = words[extra.abstract[5]]
    monkeypatch.setattr(
        Translator,
        "translate",
        lambda _, texts, __: [words.get(p.text, f"{p.text}!") for p in texts],
    )
    source.to_parquet(project.folder / "source.parquet")
    extra.to_parquet(project.folder / "extra.parquet")
    files = {"source": "source.parquet", "extra": "extra.parquet"}
    return files | {"translation__enabled": True, "translation__model": t5}


def test_translations_only_train_and_none_is_a_test_documents_relative(project, tiny, augmented):
    project.run("--pipeline", "ipc_subgroup", **tiny, **augmented)
    stage = project.data / "03_primary" / "ipc_subgroup"
    french = pd.read_parquet(stage / "translations")
    assert len(french) == 97 and french.title.str.endswith("!").all()
    assert french[["lang", "origin", "split"]].drop_duplicates().to_numpy().tolist() == [
        ["fr", "translated", "extra"]
    ]
    assert french.description.isna().all()
    split = project.metrics("ipc_subgroup")["split"]
    assert [split[part] for part in ("translated", "relative", "later", "test")] == [98, 2, 1, 80]
    assert project.metrics("ipc_subgroup")["corpus"]["documents"] == 600
    excerpts = pd.read_parquet(stage / "extracts" / "excerpts.parquet")
    assert set(excerpts.lang) == {"fr"} and excerpts.extra.sum() == 196


def test_translation_refuses_a_source_without_french(project, french_documents, augmented):
    french_documents[200:].assign(lang="en").to_parquet(project.folder / "source.parquet")
    assert "no French training" in project.run("--pipeline", "translate", fails=True, **augmented)


def test_the_study_fills_every_row_and_resumes_between_cells(project, tiny, augmented, monkeypatch):
    pytest.importorskip("fr_core_news_md")
    cells, cell = [], IpcStudy._cell

    def counted(*arguments):
        cells.append(arguments[4].name)
        if len(cells) == 5:
            raise KeyboardInterrupt
        return cell(*arguments)

    monkeypatch.setattr(IpcStudy, "_cell", counted)
    project.run("--pipeline", "ipc_study", fails=True, **tiny, **augmented)
    project.run("--pipeline", "ipc_study", **tiny, **augmented)
    assert len(cells) == len(set(cells)) + 1

    variants = project.metrics("ipc_study")["variants"]
    rows = {tuple(name.split(".")[:2]) for name in variants}
    assert rows == {(level, method) for level in COMPARISONS for method in COMPARISONS[level]}
    sizes = [
        variants[f"subgroup.{m}.abstract"]["trained"] for m in ("sampling", "french", "translated")
    ]
    assert [size - sizes[0] for size in sizes] == [0, 100, 196]
    assert "subgroup.french.claims" not in variants
    assert variants["group.ensemble.all"]["documents"] == 80
    page = project.page("ipc_study")
    assert f"{100 * variants['group.sao.claims']['p_at_1']:.1f} " in page and "(47.6)" in page
    assert "Figure 2" in page
    assert len(project.runs("ipc_study")) == 2 + len(variants)


def test_a_missing_parser_stops_the_study_before_any_training(project, tiny):
    message = project.run(
        "--pipeline", "ipc_study", fails=True, extraction__french_parser="fr_absent", **tiny
    )
    assert "study.sao=false" in message
    assert not (project.data / "cache").exists()


def test_pairs_are_read_with_the_users_column_names(project, french_documents, monkeypatch):
    french_documents.to_parquet(project.data / "01_raw" / "fr.parquet")
    (project.folder / "p.csv").write_text("left,right\nA pump,Une pompe\n")
    read = []
    monkeypatch.setattr(Pairs, "divide", lambda rows, *_: read.extend(rows.fr))
    names = {"ingest__columns__en": "left", "ingest__columns__fr": "right"}
    project.run(
        "--pipeline", "translate", pairs="p.csv", translation__model="./no", fails=True, **names
    )
    assert read == ["Une pompe"]


def test_pairs_are_no_patents_and_other_files_are_no_pairs(project, french_documents):
    french_documents.to_parquet(project.data / "01_raw" / "fr.parquet")
    pd.DataFrame({"en": ["lid"], "fr": ["couvercle"]}).to_parquet(
        project.data / "01_raw" / "p.parquet"
    )
    project.run("--pipeline", "translate")
    assert len(pd.read_parquet(project.data / "02_intermediate" / "corpus")) == 600
    assert "holds no pairs" in project.run(
        "--pipeline", "translate", fails=True, pairs="data/01_raw/fr.parquet"
    )
