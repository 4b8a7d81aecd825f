"""Give a pipeline's datasets and parameters its name."""

from kedro.pipeline import Node, Pipeline

SHARED = {"corpus", "pair_files", "routing_file", "cache", "params:ingest"}


def scoped(name: str, steps: list[Node]) -> Pipeline:
    """Like a Kedro namespace, which `kedro viz` would draw as one closed box."""

    def own(dataset: str) -> str:
        if dataset in SHARED:
            return dataset
        return dataset.replace(":", f":{name}.") if ":" in dataset else f"{name}__{dataset}"

    return Pipeline(
        Node(
            step.func,
            list(map(own, step.inputs)),
            own(*step.outputs),
            name=f"{name}.{step.name}",
            tags=step.tags,
        )
        for step in steps
    )
