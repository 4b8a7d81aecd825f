"""Run a command in the project's environment, creating or updating it first if need be.

    python bootstrap.py kedro run --pipeline cpc_sparse
    python bootstrap.py pytest

It needs only the standard library. The environment is `.venv`, or `$PATENT_PIPELINES_VENV`.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parent


def prepare(environment: Path, requirements: list[str], inputs: list[Path]) -> Path:
    """Install `requirements` unless `inputs` are as at the last install. Returns the bin folder."""
    programs = environment / ("Scripts" if os.name == "nt" else "bin")
    digest = hashlib.sha256(
        b"".join(bytes(path) + path.read_bytes() for path in inputs)
    ).hexdigest()
    stamp = environment / "installed.txt"
    if not stamp.exists() or stamp.read_text() != digest:
        print(f"Installing into {environment}. This takes a few minutes, once.", file=sys.stderr)
        venv.create(environment, with_pip=True, symlinks=os.name != "nt")
        pip = [programs / "python", "-m", "pip", "install", "--quiet", *requirements]
        if subprocess.run(pip, cwd=PROJECT, stdout=sys.stderr).returncode:
            sys.exit("The installation failed. Run the same command to try again.")
        stamp.write_text(digest)
    return programs


def main(command: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("patent-pipelines needs Python 3.11 or later.")
    if not command:
        sys.exit(__doc__)
    environment = Path(os.environ.get("PATENT_PIPELINES_VENV", PROJECT / ".venv")).resolve()
    programs = prepare(
        environment,
        ["--constraint", "constraints.txt", "--editable", ".[dev]"],
        [PROJECT / "pyproject.toml", PROJECT / "constraints.txt"],
    )
    os.environ["PATH"] = f"{programs}{os.pathsep}{os.environ.get('PATH', '')}"
    # `mlflow ui` never imports the package, which switches telemetry off for everything else.
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    program = shutil.which(command[0]) or sys.exit(f"There is no command named {command[0]}.")
    if os.name == "nt":
        return subprocess.run([program, *command[1:]]).returncode
    return os.execv(program, [program, *command[1:]])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
