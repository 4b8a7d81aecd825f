from patent_pipelines.scheme.scheme import Scheme
from tests.builders import codes


def labels_of(scheme, symbols):
    rows = scheme.labels.take(scheme.encode(codes([symbols])).indices)
    return sorted(zip(rows["level"].to_pylist(), rows["symbol"].to_pylist(), strict=True))


def test_without_a_file_the_tree_comes_from_the_digits():
    scheme = Scheme.empty("cpc").including(codes([["H01C3/00", "H01C3/08"], None, ["G06F"]]))
    assert labels_of(scheme, ["H01C3/08", "H01C3/00"]) == [
        ("class", "H01"),
        ("group", "H01C3/00"),
        ("section", "H"),
        ("subclass", "H01C"),
        ("subgroup", "H01C3/00"),
        ("subgroup", "H01C3/08"),
    ]
    assert labels_of(scheme, ["G06F"]) == [("class", "G06"), ("section", "G"), ("subclass", "G06F")]
