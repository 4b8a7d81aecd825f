import threading

import numpy as np
import pytest

from patent_pipelines.arrays import load_matrix, save_matrix
from patent_pipelines.errors import StorageError
from patent_pipelines.storage import fingerprint, settled, stored_fingerprint, writing
from tests.builders import random_rows


def store(folder, text, fails=False, resume=False, name="value"):
    with writing(folder, text, resume) as draft:
        (draft / name).write_text(text)
        if fails:
            raise OSError("disk full")


def test_a_failed_write_leaves_the_earlier_result(tmp_path):
    store(tmp_path / "model", "old")
    with pytest.raises(OSError, match="disk full"):
        store(tmp_path / "model", "new", fails=True)
    assert (
        (tmp_path / "model" / "value").read_text()
        == stored_fingerprint(tmp_path / "model")
        == "old"
    )
    assert not list(tmp_path.glob("*draft*"))


def test_a_kill_between_the_two_renames_loses_nothing(tmp_path):
    store(tmp_path / "model", "old")
    (tmp_path / "model").rename(tmp_path / ".model.previous")
    assert stored_fingerprint(settled(tmp_path / "model")) == "old"
    with pytest.raises(OSError, match="disk full"):
        store(tmp_path / "model", "new", fails=True)
    assert stored_fingerprint(tmp_path / "model") == "old"


@pytest.mark.parametrize(("second", "kept"), [("same", True), ("other", False)])
def test_a_draft_resumes_only_with_the_same_fingerprint(tmp_path, second, kept):
    with pytest.raises(OSError, match="disk full"):
        store(tmp_path / "study", "same", fails=True, resume=True, name="cell")
    store(tmp_path / "study", second, resume=True)
    assert (tmp_path / "study" / "cell").exists() == kept


def test_a_users_files_survive_and_outdated_ones_go(tmp_path):
    store(tmp_path / "report", "old", name="outdated")
    (tmp_path / "report" / "notes.txt").write_text("mine")
    for text in ("new", "newer"):
        store(tmp_path / "report", text)
    assert {path.name for path in (tmp_path / "report").iterdir()} == {
        "notes.txt",
        "value",
        "_stamp.json",
    }


def test_someone_elses_folder_is_not_replaced(tmp_path):
    (tmp_path / "value").write_text("mine")
    with pytest.raises(StorageError, match="holds other files"):
        store(tmp_path, "new")
    assert (tmp_path / "value").read_text() == "mine"


def test_a_cut_file_voids_the_fingerprint(tmp_path):
    store(tmp_path / "model", "whole")
    (tmp_path / "model" / "value").write_text("wh")
    assert stored_fingerprint(tmp_path / "model") is None


def test_two_writers_take_turns(tmp_path):
    second = threading.Thread(target=store, args=(tmp_path / "model", "second"))
    with writing(tmp_path / "model", "first"):
        second.start()
        second.join(0.3)
        assert not (tmp_path / "model").exists()
    second.join()
    assert stored_fingerprint(tmp_path / "model") == "second"


def test_fingerprints_follow_values_and_not_key_order():
    assert (
        fingerprint({"a": 1, "b": 2})
        == fingerprint({"b": 2, "a": 1})
        != fingerprint({"a": 2, "b": 1})
    )


def test_a_matrix_is_stored_block_by_block(tmp_path):
    matrix = random_rows(50, 9)
    save_matrix(tmp_path, iter([matrix[:20], matrix[20:20], matrix[20:]]))
    np.testing.assert_array_equal(load_matrix(tmp_path).toarray(), matrix.toarray())


def test_indices_too_many_for_32_bits_are_stored_wide(tmp_path, monkeypatch):
    monkeypatch.setattr("patent_pipelines.arrays.MOST_NARROW", 10)
    save_matrix(tmp_path, [matrix := random_rows(50, 9)])
    assert np.load(tmp_path / "indices.npy").dtype == np.int64
    np.testing.assert_array_equal(load_matrix(tmp_path).toarray(), matrix.toarray())


def test_a_users_links_and_nested_results_survive(tmp_path):
    store(tmp_path / "model", "old")
    store(tmp_path / "model" / "backup", "kept")
    (tmp_path / "model" / "link").symlink_to(tmp_path, target_is_directory=True)
    store(tmp_path / "model", "new")
    assert stored_fingerprint(tmp_path / "model" / "backup") == "kept"
    assert (tmp_path / "model" / "link").readlink() == tmp_path
