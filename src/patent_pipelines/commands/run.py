"""Run pipelines where there is no Kedro project."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import click

_PACKAGE = Path(__file__).parents[1]


def run(arguments: Sequence[str]) -> None:
    """With the package's own configuration, under whatever `conf/` the working folder has."""
    own = _PACKAGE / "conf" if (_PACKAGE / "conf").exists() else _PACKAGE.parents[1] / "conf"
    with TemporaryDirectory() as temporary:
        conf = Path(temporary) / "conf"
        shutil.copytree(
            own, conf, ignore=shutil.ignore_patterns("local"), copy_function=shutil.copyfile
        )
        conf.chmod(0o700)  # An installed folder may be read-only.
        (conf / "local").mkdir()
        if Path("conf").is_dir():
            shutil.copytree("conf", conf, dirs_exist_ok=True, copy_function=shutil.copyfile)
        # Kedro sets logging up as it is imported.
        os.environ.setdefault("KEDRO_LOGGING_CONFIG", str(own / "logging.yml"))
        from kedro.framework.project import configure_project

        from patent_pipelines.cli import run as kedro_run

        configure_project(_PACKAGE.name)
        arguments = ["--conf-source", str(conf), *arguments]
        kedro_run.main(arguments, "patent-pipelines run", standalone_mode=False)


def starter(system: str, folder: Path, params: Sequence[str]) -> None:
    pipeline = {"cpc": "cpc_sparse", "ipc": "ipc_subgroup"}[system]
    given = [
        f"source={folder / 'downloads'}",
        f"data_dir={folder}",
        "level=subgroup",
        "refit=true",
        *params,
    ]
    for name in ("download", pipeline):
        run(["--pipeline", name, "--params", ",".join(given)])
    model = folder / "06_models" / pipeline
    click.echo(f"\nThe model is ready. Try: patent-pipelines classify FILE --model {model}")
