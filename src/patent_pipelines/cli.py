"""Kedro's `run` command, with one message in place of a traceback when the user can mend it."""

import os
import warnings
from pathlib import Path
from typing import Any

import click
import yaml
from kedro.framework.cli.project import run as kedro_run
from kedro.framework.project import configure_logging
from kedro.utils import find_kedro_project

from patent_pipelines.errors import UserError, root_cause


class Failure(SystemExit):
    """Kedro would print the class and module of a click exception, so this exits by itself."""

    def __init__(self, message: str, code: int = 1) -> None:
        click.secho(f"Error: {message}", fg="red", err=True)
        super().__init__(code)


@click.group()
def cli() -> None:
    """The project's commands."""


def _repeatable(option: click.Parameter) -> click.Parameter:
    """Kedro would keep only the last `--params`, and silently drop a source given before it."""
    if option.name != "params" or (split := option.callback) is None:
        return option
    return click.Option(
        option.opts,
        multiple=True,
        help=getattr(option, "help", None),
        callback=lambda context, option, values: split(context, option, ",".join(values)),
    )


@cli.command(params=list(map(_repeatable, kedro_run.params)), help=kedro_run.help)
@click.pass_context
def run(context: click.Context, **options: Any) -> None:
    warnings.filterwarnings("ignore", "Option '--pipeline' is deprecated")
    # Kedro looks for the logging configuration in the working folder only.
    logging_file = (find_kedro_project(Path.cwd()) or Path.cwd()) / "conf" / "logging.yml"
    if logging_file.exists() and "KEDRO_LOGGING_CONFIG" not in os.environ:
        configure_logging(yaml.safe_load(logging_file.read_text("utf-8")))
    try:
        context.invoke(kedro_run, **options)
    except KeyboardInterrupt:
        raise Failure("Interrupted. Run the same command to go on from here.", 130) from None
    except Exception as error:
        if isinstance(cause := root_cause(error), UserError | OSError):
            raise Failure(str(cause)) from None
        raise
