from itertools import count

from patent_pipelines import progress


def test_long_work_says_what_is_left_and_quick_work_nothing(monkeypatch, caplog):
    caplog.set_level("INFO", progress.logger.name)
    assert list(progress.tracked("ab", "Quick", "letters", [1, 1])) == ["a", "b"]
    monkeypatch.setattr(progress.time, "monotonic", count(step=60).__next__)
    list(progress.tracked("ab", "Counting", "documents", [1000, 3000]))
    progress.Progress("Classifying", None, "rows", 0).advance(5000)
    assert caplog.messages == [
        "Counting: 1,000 of 4,000 documents, about 3 min left.",
        "Classifying: 5,000 rows so far.",
    ]
