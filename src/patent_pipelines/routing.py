"""Send each document to a team, by the user's table of symbols' beginnings."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa

from patent_pipelines.errors import InputError
from patent_pipelines.query import FEWEST_RANKS
from patent_pipelines.scheme.branches import NO_BRANCH, branch_of, owners
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scheme.symbols import DEPTHS, Level
from patent_pipelines.scores import NO_LABEL
from patent_pipelines.sources.teams import read_teams

REFER = "refer"


@dataclass(frozen=True)
class Routing:
    """`branches[n]` belongs to `teams[n]`. The deepest branch that holds a symbol has it."""

    branches: list[tuple[str, str]]
    teams: list[str]
    scheme: Scheme
    owner: np.ndarray
    """For each label, the team that has all of it, by a branch's number; else `NO_BRANCH`."""

    @classmethod
    def read(cls, paths: Sequence[Path], scheme: Scheme, level: Level) -> Self:
        table: dict[tuple[str, str], str] = {}
        for path in paths:
            for prefix, team in read_teams(path):
                branch = branch_of(prefix, scheme.system)
                if table.setdefault(branch, team) != team:
                    raise InputError(f"{path} gives {prefix} to both {table[branch]} and {team}.")
                if DEPTHS.index(branch[0]) > DEPTHS.index(level):
                    raise InputError(f"{path} routes {prefix}, but the model stops at the {level}.")
        branches, teams = list(table), list(table.values())
        # Branches of one team go by the number of its first.
        owner = np.array([*map(teams.index, teams), NO_BRANCH])[owners(scheme, branches)]
        for above in scheme.ancestors.T.copy():
            owner[above[(above != NO_LABEL) & (owner != owner[above])]] = NO_BRANCH
        return cls(branches, teams, scheme, owner)

    def route(self, suggestions: pa.Table, count: int, precision: float) -> pa.Table:
        """For `count` documents: the `team` or `REFER`, the `likeliest_team` and its probability.

        That is the chance that any of the team's broadest suggested labels is right.
        """
        rows, labels, chances = (suggestions[n].to_numpy() for n in ("row", "label", "probability"))
        owner, depths = self.owner[labels], self.scheme.depths[labels]
        above = self.owner[self.scheme.ancestors[labels, depths - 1]]
        broadest = (depths == DEPTHS.index("subclass")) | (above == NO_BRANCH)
        kept = broadest & (owner != NO_BRANCH) & (suggestions["rank"].to_numpy() <= FEWEST_RANKS)
        wrong = np.ones((count, len(self.teams)))
        np.multiply.at(wrong, (rows[kept], owner[kept]), 1 - chances[kept])
        best, teams = 1 - wrong.min(axis=1), np.array(self.teams, object)[wrong.argmin(axis=1)]
        sure = best >= precision
        sure[rows[suggestions["unfamiliar"].to_numpy()]] = False
        return pa.table(
            {
                "team": pa.array(np.where(sure, teams, REFER), pa.string()),
                "likeliest_team": pa.array(teams, pa.string(), mask=best == 0),
                "team_probability": pa.array(best, mask=best == 0),
            }
        )

    def scored(self, routes: pa.Table, codes: pa.ChunkedArray) -> dict[str, Any]:
        """A route is right if the team has any of the document's true `codes`."""
        scheme = self.scheme.including(codes)
        owner, teams = owners(scheme, self.branches), [*self.teams, None]
        true = [{teams[n] for n in owner[scheme.deepest(own or [])]} for own in codes.to_pylist()]
        frame = routes.to_pandas()
        frame["right"] = [
            t in own - {None} for t, own in zip(frame.likeliest_team, true, strict=True)
        ]
        routed = frame[frame.team != REFER]
        by_team = routed.groupby("team").right.agg(documents="size", precision="mean")
        return {
            "share": len(routed) / len(frame),
            "precision": float(routed.right.mean()) if len(routed) else None,
            "likeliest_right": float(frame.right.mean()),
            "teams": by_team.to_dict("index"),
        }
