import pytest

from patent_pipelines import progress
from patent_pipelines.cache import Cache
from patent_pipelines.errors import StorageError


def test_no_text_is_computed_twice_even_after_an_interruption(tmp_path):
    computed = []

    def shout(texts):
        if "stop" in texts:
            raise KeyboardInterrupt
        computed.extend(texts)
        return [text.upper().encode() for text in texts]

    with pytest.raises(KeyboardInterrupt):
        Cache(tmp_path).through("loud", ["a", "a", "b", "stop"], shout, None, 2)
    assert Cache(tmp_path).through("loud", list("cbac"), shout, None, 2) == [b"C", b"B", b"A", b"C"]
    assert computed == ["a", "b", "c"]
    assert Cache(tmp_path).through("other", ["a"], lambda _: [b"x"], None, 2) == [b"x"]


def test_a_damaged_cache_is_named(tmp_path):
    (tmp_path / "loud.sqlite").write_text("not a database, though it is long enough for one")
    with pytest.raises(StorageError, match="safe to delete"):
        Cache(tmp_path).through("loud", ["a"], list, None, 2)


def test_the_estimate_leaves_out_the_slow_start(monkeypatch, caplog):
    clock = iter([0, 100, 100, 110])
    monkeypatch.setattr(progress.time, "monotonic", lambda: next(clock, 110))
    with caplog.at_level("INFO", "patent_pipelines"):
        work = progress.Progress("Work", 62, "steps", 0, slow_start=1)
        work.advance()
        work.advance()
    assert caplog.messages == ["Work: 2 of 62 steps, about 10 min left."]
