"""Read a symbol that has lost its slash, such as `A61M51723`."""

from collections.abc import Container, Iterator

from patent_pipelines.scheme.symbols import System, canonical, slashless_parts


def resolve(code: str, system: System, known: Container[str]) -> str | None:
    """The one reading of `code` that is `known` or possible, or else its subclass.

    None if `code` is no symbol of `system`.
    """
    symbol = canonical(code, system)
    if not (parts := slashless_parts(code)):
        return symbol
    readings = set(_readings(*parts, system))
    fitting = {reading for reading in readings if reading in known} or readings
    # `G06F 3048` is 30/48 by its columns, but 3/048 if only that exists: it lost a space.
    return fitting.pop() if len(fitting) == 1 else symbol or canonical(parts[0], system)


def _readings(subclass: str, digits: str, system: System) -> Iterator[str]:
    for cut in range(1, min(len(digits), 4) + 1):
        group, subgroup = digits[:cut], digits[cut:] or "00"  # `C09D 133` can be a main group.
        # Long groups are the CPC's 2000 series, and no long subgroup ends in a zero.
        if (cut == 4 and group[0] not in "02") or (len(subgroup) > 2 and subgroup[-1] == "0"):
            continue
        if symbol := canonical(f"{subclass}{group}/{subgroup}", system):
            yield symbol
