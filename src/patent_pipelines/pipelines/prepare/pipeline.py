from kedro.pipeline import Node

from patent_pipelines.pipelines.prepare import nodes


def preparation(translates: bool) -> list[Node]:
    """The nodes that make `split`, `scheme` and, if it `translates`, `translations`."""
    settings = ["target", "split", "test_from", "seed", "beside_paper"]
    split = ["corpus", *(f"params:{setting}" for setting in settings)]
    scheme = ["corpus", "split", "params:target"]
    tuning = [
        "pair_files",
        "params:ingest",
        "corpus",
        "split",
        "params:translation",
        "params:seed",
        "cache",
    ]
    translating = ["translator", "corpus", "split", "params:target", "cache"]
    steps = [
        Node(nodes.split_corpus, split, "split", name="split_corpus"),
        Node(nodes.build_scheme, scheme, "scheme", name="build_scheme"),
        Node(nodes.tune_translator, tuning, "translator", name="tune_translator"),
        Node(nodes.translate_extra, translating, "translations", name="translate_extra"),
    ]
    return steps if translates else steps[:2]
