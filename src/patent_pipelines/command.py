"""The `patent-pipelines` command. Only click loads before a subcommand runs."""

import logging
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from patent_pipelines.errors import UserError

_EXISTING = click.Path(exists=True, path_type=Path)
_NEW = click.Path(dir_okay=False, path_type=Path)
_SYSTEMS = click.Choice(["cpc", "ipc"], case_sensitive=False)


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        """A fault that the user can mend ends in one message."""
        try:
            return super().invoke(context)
        except (UserError, OSError) as error:
            raise click.ClickException(str(error)) from None


def _columns(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write it as in abstract=NAME")
    return dict(pair.split("=", 1) for pair in pairs)


Decorator = Callable[[Callable[..., Any]], Any]
_schemes: Decorator = click.option(
    "--schemes", type=_EXISTING, help="Scheme files: their withdrawn symbols are never suggested."
)
_routing: Decorator = click.option("--routing", type=_EXISTING, help="A table of prefix and team.")
_precision: Decorator = click.option(
    "--precision", default=0.9, show_default=True, help="How often automatic answers must be right."
)
_column: Decorator = click.option(
    "--column",
    "columns",
    multiple=True,
    callback=_columns,
    metavar="FIELD=NAME",
    help="Which column holds a field, as in abstract=Objet.",
)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="patent-pipelines")
def main() -> None:
    """Assign CPC and IPC codes to patents."""
    logging.basicConfig(format="%(message)s", stream=sys.stderr)
    logging.getLogger("patent_pipelines.progress").setLevel(logging.INFO)


@main.command()
@click.argument("file", required=False, type=_EXISTING)
@click.option("--text", help="Classify this abstract, and answer in the terminal.")
@click.option("--model", type=_EXISTING, help="A trained classifier's folder.")
@click.option(
    "-o",
    "--output",
    type=_NEW,
    help="A .xlsx, .csv, .parquet or .jsonl file.  [default: FILE_classified.xlsx]",
)
@click.option("--long", is_flag=True, help="A row for each suggestion, not for each document.")
@click.option(
    "--level",
    type=click.Choice(["subclass", "group", "subgroup"]),
    help="The deepest level to answer at.",
)
@click.option("--top-k", default=3, show_default=True, help="Suggestions for each document.")
@_precision
@click.option("--keep", multiple=True, metavar="SYMBOL", help="Suggest only within this branch.")
@click.option(
    "--exclude", multiple=True, metavar="SYMBOL", help="Never suggest within this branch."
)
@click.option("--evidence", is_flag=True, help="Add phrases, similar patents and cited patents.")
@_routing
@_schemes
@click.option(
    "--system", type=_SYSTEMS, help="Without a model: whose titles to use.  [default: ipc]"
)
@_column
def classify(**options: Any) -> None:
    """Suggest codes for a spreadsheet, an office's file or a text.

    With --schemes and no --model, suggestions come from the scheme's titles alone.
    """
    from patent_pipelines.commands.classify import classify

    classify(**options)


@main.command()
@click.argument("file", type=_EXISTING)
@click.option(
    "--model",
    "models",
    type=_EXISTING,
    multiple=True,
    required=True,
    help="Once for each model, the old one first.",
)
@_precision
@_routing
@_column
@click.option("--json", "as_json", is_flag=True, help="Print every figure as JSON.")
def evaluate(**options: Any) -> None:
    """Compare models on labelled documents that none of them has seen."""
    from patent_pipelines.commands.evaluate import evaluate

    evaluate(**options)


@main.command()
@click.option("--model", type=_EXISTING, required=True, help="A trained classifier's folder.")
@_routing
@_schemes
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="Any other address lets other machines in, without a password.",
)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
def serve(model: Path, routing: Path | None, schemes: Path | None, host: str, port: int) -> None:
    """Serve a page and an HTTP API."""
    from patent_pipelines.commands.classify import adviser_for, loaded
    from patent_pipelines.serving.app import serve

    serve(adviser_for(loaded(model, schemes), routing), host, port)


@main.command()
@click.option("--system", type=_SYSTEMS, default="cpc", show_default=True)
@click.option(
    "--folder",
    type=click.Path(file_okay=False, path_type=Path),
    default="starter",
    show_default=True,
)
@click.option("--params", multiple=True, help="Further parameters, as for run.")
def starter(system: str, folder: Path, params: tuple[str, ...]) -> None:
    """Download public patents and the schemes, and train a first model."""
    from patent_pipelines.commands.run import starter

    starter(system, folder, params)


@main.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def run(arguments: tuple[str, ...]) -> None:
    """Run a pipeline in any folder, with the options of `kedro run`."""
    from patent_pipelines.commands.run import run

    run(arguments)
