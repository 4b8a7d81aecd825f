import json
import subprocess
import sys
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from patent_pipelines import Classifier
from tests.builders import PLOUGH, ROTOR, command, scheme_file


@pytest.fixture
def classify(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *given, **more: command("classify", *given, "--model", model, **more)


def test_a_workbook_comes_back_whole_with_text_as_text(classify):
    rows = [
        ["No", "Abstract", "Filed", "status", "Note"],
        ["007", PLOUGH, datetime(2020, 2, 1), "mine", "=1+1"],
        [None] * 5,
        [8, "n/a", "pending", None, "@home"],
        [None, ROTOR, datetime(2021, 3, 4), None, "http://example.org"],
    ]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.active["E2"].data_type = "s"
    book.save("in.xlsx")
    assert "2 no text" in classify("in.xlsx")
    patents, counts = openpyxl.load_workbook("in_classified.xlsx")
    assert [list(row[:5]) for row in patents.values] == rows
    assert patents["E2"].data_type == "s" and patents["E5"].hyperlink is None
    table = pd.read_excel("in_classified.xlsx", engine="openpyxl")
    assert table.subclass.fillna("").tolist() == ["A01B", "", "", "F03D"]
    assert table.new_status[1:3].tolist() == ["no text"] * 2
    assert table.model_version.str.endswith("synthetic").all() and set(table.scheme_edition) == {
        "CPC"
    }
    assert {row[0]: row[2] for row in counts.values} == {
        "subclass": "rows",
        "A01B": 1,
        "F03D": 1,
    }


def test_json_keeps_each_cells_type_and_parquet_takes_mixed_ones_as_text(classify, tmp_path):
    rows = [{"n": n, "title": ROTOR} for n in (1, "one", 1.5, True, None, {"a": 1})]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    for kind in ("jsonl", "parquet", "csv"):
        classify("in.jsonl", "-o", f"out.{kind}")
    written = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [repr(row["n"]) for row in written] == [repr(row["n"]) for row in rows]
    assert pd.read_parquet("out.parquet").n[:2].tolist() == pd.read_csv("out.csv").n[:2].tolist()


def test_a_csv_keeps_its_damaged_rows_and_runs_no_formula(classify, tmp_path):
    lines = ["date;abstract;=x", f"01/02/2020;{PLOUGH};-5", "a;b;c;d", ";;", f"?;{ROTOR};+SUM(A1)"]
    (tmp_path / "in.csv").write_text("\n".join(lines))
    classify("in.csv", "-o", "out.csv")
    table = pd.read_csv("out.csv", dtype=str, keep_default_na=False)
    assert table["'=x"].tolist() == ["-5", "c | d", "", "'+SUM(A1)"]
    assert table.status[1:3].tolist() == ["damaged row", "no text"]
    assert table.date[0] == "01/02/2020" and table.symbol_1[1:3].tolist() == ["", ""]


@pytest.mark.parametrize("kind", ["parquet", "jsonl"])
def test_the_long_table_is_what_predict_gives(classify, model, demo_documents, kind):
    (documents := demo_documents[-20:]).to_parquet("in.parquet")
    classify("in.parquet", "-o", f"out.{kind}", "--long", "--top-k", "4")
    table = (
        pd.read_parquet("out.parquet")
        if kind == "parquet"
        else pd.read_json("out.jsonl", lines=True)
    )
    expected = Classifier.load(model).predict(documents).query("rank <= 4")
    for column in ("id", "level", "rank", "symbol", "selected"):
        assert table[column].tolist() == expected[column].tolist()
    assert table.probability.tolist() == pytest.approx(expected.probability.tolist(), abs=1e-4)


def test_an_office_file_gives_a_row_for_each_publication(classify, tmp_path):
    from patent_pipelines.sources.demo import write_demo

    (grants,) = (path for path in write_demo(tmp_path) if path.suffix != ".parquet")
    classify(grants, "-o", "out.parquet", "--level", "subclass")
    table = pd.read_parquet("out.parquet")
    assert len(table) == table.id.nunique() == 600 and (table.symbol_1.str.len() == 4).all()


def test_evidence_names_phrases_of_the_text_and_patents_that_have_the_symbol(model, demo_documents):
    having = demo_documents[:300][demo_documents[:300].cpc.map(lambda codes: "A01B" in codes[0])]
    other = demo_documents[demo_documents.cpc.map(lambda codes: "A01B" not in str(codes))].id.iloc[
        0
    ]
    document = pd.DataFrame({"abstract": [PLOUGH], "cites": [[other, having.id.iloc[0]]]})
    best = Classifier.load(model).predict(document, evidence=True).iloc[0]
    assert best.symbol == "A01B" and list(best.cited_with_symbol) == [having.id.iloc[0][:-2]]
    assert all(phrase in PLOUGH for phrase in best.phrases) and "plough" in " ".join(best.phrases)
    similar = demo_documents.set_index("id").cpc[best.similar_patents]
    assert len(similar) == 5 and all("A01B" in str(codes) for codes in similar)


def test_a_branch_can_be_kept_or_excluded(classify):
    assert "A01B" not in classify("--text", PLOUGH, "--exclude", "A01")
    kept = classify("--text", PLOUGH, "--keep", "F03D")
    assert "F03D" in kept and "A01B" not in kept and "Refer" in kept


def test_routing_names_a_team_or_refers(classify, tmp_path):
    (tmp_path / "teams.csv").write_text('Prefix,Team\nA,Other\n"A01B; B60",Farming\n')
    pd.DataFrame({"abstract": [PLOUGH, ROTOR, None]}).to_parquet("in.parquet")
    classify("in.parquet", "--routing", "teams.csv", "--precision", "0.6", "-o", "out.parquet")
    table = pd.read_parquet("out.parquet")
    assert table.team.tolist() == ["Farming", "refer", "refer"]
    assert table.team_probability[0] >= table.subclass_probability[0]
    (tmp_path / "teams.csv").write_text("prefix,team\nA01,One\na 01,Two\n")
    assert "both One and Two" in classify("in.parquet", "--routing", "teams.csv", fails=True)


def test_a_folders_dates_do_not_matter_and_its_files_are_never_overwritten(classify, tmp_path):
    for folder in ("in", "teams"):
        (tmp_path / folder).mkdir()
    for number in "12":
        table = {"id": [number], "abstract": PLOUGH, "date": "03/02/2011"}
        pd.DataFrame(table).to_csv(f"in/{number}.csv", index=False)
    assert "Wrote" in classify("in")
    (tmp_path / "teams" / "all.csv").write_text("prefix,team\nA,Farming\n")
    assert "is an input" in classify("in", "--routing", "teams", "-o", "teams/all.csv", fails=True)


def test_a_newer_edition_withdraws_a_symbol_in_favour_of_its_main_group(classify, tmp_path):
    assert "A01B15/02" in classify("--text", PLOUGH)
    edition = scheme_file(tmp_path, {"A01B15/00": "Parts of ploughs", "A01B15/04": "Shares"})
    revised = classify("--text", PLOUGH, "--schemes", edition)
    assert "A01B15/02" not in revised and "CPC 2030.01" in revised
    assert "A01B15/00" in revised and "Parts of ploughs" in revised


def test_titles_alone_give_uncalibrated_suggestions(tmp_path):
    edition = scheme_file(tmp_path, {"A01B15/00": "Parts of ploughs", "F03D1/00": "Wind rotors"})
    answer = command("classify", "--text", PLOUGH, "--schemes", edition)
    assert "A01B15/00" in answer and "F03D" not in answer
    assert "uncalibrated" in answer and "Refer" in answer
    assert "Refer" in command("classify", "--text", "Nothing known", "--schemes", edition)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in.csv", "-o", "./in.csv"], "never overwritten"),
        (["in.csv", "-o", "reviewed.csv"], "holds reviewed codes"),
        (["in.csv", "-o", "out.doc"], "must end in"),
        (["in.csv", "--precision", "90"], "precision cannot be 90"),
        (["in.csv", "--column", "abstract=Objet"], "no column named 'Objet'"),
        (["odd.csv"], "Its columns are: x, y"),
        (["long.csv"], "over 32,767 characters"),
        (["--text", "123"], "no word"),
        ([], "either a FILE"),
    ],
)
def test_a_mistake_is_named_and_changes_no_file(classify, tmp_path, arguments, message):
    files = {
        "in.csv": f"abstract\n{PLOUGH}\n",
        "reviewed.csv": "title,reviewed_codes\nPump,F04B\n",
        "odd.csv": "x,y\n1,2\n",
        "long.csv": f"abstract\n{'plough ' * 5000}\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert message in classify(*arguments, fails=True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_a_header_without_rows_is_named_with_a_model_or_without(classify, tmp_path):
    (tmp_path / "in.csv").write_text("title,abstract\n")
    edition = scheme_file(tmp_path, {"A01B15/00": "Parts of ploughs"})
    assert "no rows below" in classify("in.csv", fails=True)
    assert "no rows below" in command("classify", "in.csv", "--schemes", edition, fails=True)


def test_evaluate_leaves_out_what_a_model_has_seen(demo, model, demo_documents, tmp_path):
    renamed = demo_documents.assign(
        id=demo_documents.id.where(demo_documents.index > 99, demo_documents.index.astype(str))
    )
    renamed.to_parquet(file := tmp_path / "all.parquet")
    printed = command("evaluate", file, "--model", model, "--model", model, "--json")
    found = json.loads(printed[printed.index("{") :])
    assert (found["documents"], found["seen"]) == (120, 480)
    group = found["models"][1]["levels"]["group"]
    assert group["p_at_1"] == demo.metrics()["levels"]["group"]["p_at_1"]
    assert group["p_at_1_gain"] == [0, 0]
    assert "precision achieved" in command("evaluate", file, "--model", model)


def test_help_imports_nothing_heavy():
    code = "import sys, patent_pipelines.command; print({'numpy', 'kedro'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
