import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from patent_pipelines.errors import InputError
from patent_pipelines.sources import lines


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.text("aé\t\x0c\u2028", min_size=1)),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
    st.sampled_from(["utf-8", "utf-8-sig"]),
    st.integers(1, 20),
)
def test_lines_do_not_depend_on_ends_marks_or_blocks(texts, end, closed, encoding, block):
    content = (end.join(texts) + end * (closed and bool(texts))).encode(encoding)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "BLOCK", block)
        found = list(lines.numbered_lines(io.BytesIO(content)))
    assert found == list(enumerate(map(str.encode, texts), 1))


def test_an_endless_line_is_refused_at_the_limit(monkeypatch):
    monkeypatch.setattr(lines, "LARGEST_DOCUMENT", 1 << 20)
    stream = io.BytesIO(b"a" * (5 << 20))
    with pytest.raises(InputError, match="past 1 MB"):
        list(lines.blocks(stream))
    assert stream.tell() == (1 << 20) + 1
