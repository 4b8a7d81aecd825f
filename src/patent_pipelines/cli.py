"""Kedro's `run` command, with one message in place of a traceback when the user can mend it."""

import warnings
from typing import Any

import click
from kedro.framework.cli.project import run as kedro_run

from patent_pipelines.errors import UserError, root_cause


class Failure(SystemExit):
    """Kedro would print the class and module of a click exception, so this exits by itself."""

    def __init__(self, message: str, code: int = 1) -> None:
        click.secho(f"Error: {message}", fg="red", err=True)
        super().__init__(code)


@click.group()
def cli() -> None:
    """The project's commands."""


@cli.command(params=kedro_run.params, help=kedro_run.help)
@click.pass_context
def run(context: click.Context, **options: Any) -> None:
    warnings.filterwarnings("ignore", "Option '--pipeline' is deprecated")
    try:
        context.invoke(kedro_run, **options)
    except KeyboardInterrupt:
        raise Failure("Interrupted. Run the same command to go on from here.", 130) from None
    except Exception as error:
        if isinstance(cause := root_cause(error), UserError | OSError):
            raise Failure(str(cause)) from None
        raise
