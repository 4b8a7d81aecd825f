from types import SimpleNamespace

import pytest

from patent_pipelines import capacity, memory
from patent_pipelines.capacity import Workload, check_capacity
from patent_pipelines.errors import CapacityError
from patent_pipelines.memory import MEMORY_VARIABLE
from patent_pipelines.parameters import resolve


def paper_sized(**given):
    settings = resolve({}, given)["cpc_sparse"]
    return Workload(settings, 176_800, entries=610e6, copies=1.8, held_out=[35_360], jobs=2)


@pytest.fixture
def machine(monkeypatch):
    def having(gigabytes, disk):
        monkeypatch.setenv(MEMORY_VARIABLE, str(gigabytes))
        monkeypatch.setattr(
            capacity.shutil, "disk_usage", lambda _: SimpleNamespace(free=disk * 1e9)
        )

    return having


def test_the_papers_size_fits_12_gb_and_a_named_parameter_makes_it_fit_6(machine, tmp_path):
    everything = {need.output for need in paper_sized().needs()}
    machine(12, 40)
    check_capacity(paper_sized(), everything, tmp_path)
    machine(6, 40)
    refusal = r"label tree, on 176,800 documents, needs about 6.4 GB .*ngrams.max_features"
    with pytest.raises(CapacityError, match=refusal):
        check_capacity(paper_sized(), everything, tmp_path)
    check_capacity(paper_sized(ngrams={"max_features": 2_000_000}), everything, tmp_path)


def test_what_is_made_already_needs_no_more_disk(machine, tmp_path):
    machine(12, 5)
    with pytest.raises(CapacityError, match="more of disk"):
        check_capacity(paper_sized(), {"features", "tree_scorers"}, tmp_path)
    check_capacity(paper_sized(), {"tree_scorers"}, tmp_path)


def test_a_killed_runs_draft_does_not_count_against_its_rerun(machine, tmp_path):
    machine(12, 5)
    (draft := tmp_path / "04_feature" / ".cpc_sparse.draft").mkdir(parents=True)
    with (draft / "counts").open("wb") as stream:
        stream.truncate(9 * 10**9)
    check_capacity(paper_sized(), {"features"}, tmp_path)


def test_a_run_is_refused_before_it_makes_features(project, machine):
    machine(0.1, 40)
    (line,) = project.run(fails=True).splitlines()
    assert "on 480 documents, needs about 0.7 GB of memory" in line and "Give " in line
    assert not (project.data / "04_feature").exists()


@pytest.mark.parametrize("study", ["cpc_study", "ipc_study"])
def test_a_study_is_refused_before_its_first_cell(project, machine, study):
    machine(0.1, 40)
    (line,) = project.run("--pipeline", study, fails=True).splitlines()
    assert "of memory" in line and "Give " in line
    assert not (project.data / "07_model_output" / study).exists()


def test_a_containers_limit_counts(tmp_path, monkeypatch):
    (limit := tmp_path / "memory.max").write_text("1000000\n")
    monkeypatch.setattr(memory, "_CONTAINER_LIMITS", [limit])
    assert memory.memory_limit() == 1e6
    limit.write_text("max\n")
    assert memory.memory_limit() > 1e9
