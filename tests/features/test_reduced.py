import pandas as pd

from patent_pipelines.corpus.schema import conform
from patent_pipelines.features.reduced import incomplete
from tests.builders import patents

FIELDS = ["title", "abstract"]


def test_copies_lack_fields_and_citations_whatever_batch_they_are_in():
    table = conform(patents(200, abstract="A pump.", cites=[["US5000000"], None] * 100))
    copies, rows = incomplete(table, FIELDS, 0)
    frame = copies.to_pandas()
    assert frame.id.tolist() == table["id"].take(rows).to_pylist() and frame.cites.isna().all()
    shapes = frame[FIELDS].notna().assign(cited=rows % 2 == 0).value_counts()
    assert len(shapes) == 5 and (True, True, False) not in shapes
    later = incomplete(table[100:], FIELDS, 0)[0].to_pandas()
    pd.testing.assert_frame_equal(later, frame[rows >= 100].reset_index(drop=True))
