"""The package away from its checkout."""

import io
import json
import os
import subprocess
import sys
import tarfile

from tests.builders import PLOUGH, PROGRAMS, PROJECT, scheme_file
from tests.sources.download.hosts import host, zipped  # noqa: F401


def test_the_wheel_trains_and_classifies_in_an_empty_folder(tmp_path):
    site, empty = tmp_path / "site", tmp_path / "empty"
    install = ["install", "--quiet", "--no-deps", "--no-build-isolation", "--target", site, PROJECT]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    assert sorted(path.name for path in (site / "patent_pipelines" / "conf").iterdir()) == [
        "base",
        "logging.yml",
        "paper",
    ]
    assert (site / "patent_pipelines" / "serving" / "page.js").exists()
    empty.mkdir()

    def run(*arguments):
        settings = {"cwd": empty, "env": os.environ | {"PYTHONPATH": str(site)}, "text": True}
        return subprocess.check_output([sys.executable, *arguments], **settings)

    assert str(site) in run("-c", "import patent_pipelines as own; print(own.__file__)")
    program = site / "bin" / "patent-pipelines"
    assert "SYNTHETIC" in run(program, "run", "--pipeline", "cpc_sparse")
    assert "A01B" in run(
        program, "classify", "--text", PLOUGH, "--model", "data/06_models/cpc_sparse"
    )
    assert [path.name for path in empty.iterdir()] == ["data"]


def test_starter_downloads_and_trains_a_model_with_titles(host, demo_documents, tmp_path):  # noqa: F811
    with tarfile.open(fileobj=(sample := io.BytesIO()), mode="w:gz") as archive:
        for row in demo_documents[:150].itertuples():
            record = {
                "application_number": str(row.Index),
                "main_cpc_label": row.cpc[0],
                "title": row.title,
                "abstract": row.abstract,
            }
            member, content = tarfile.TarInfo(f"2016/{row.Index}.json"), json.dumps(record).encode()
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    scheme = zipped(
        {"cpc.parquet": scheme_file(tmp_path, {"A01B15/00": "Plough parts"}).read_bytes()}
    )
    files = {
        "hupd_sample": ("/sample.tar.gz", sample.getvalue()),
        "cpc_scheme": ("/cpc.zip", scheme),
        "ipc_scheme": ("/ipc.zip", scheme),
        "ipc_inventory": ("/ever.csv", b"A01B0015000000;19680901;-\nA01B0015020000;19680901;-\n"),
    }
    host.files |= dict(files.values())
    urls = host.urls(**{name: path for name, (path, _) in files.items()})
    params = ",".join(f"download.urls.{name}={url}" for name, url in urls.items())

    def run(*arguments):
        return subprocess.check_output(
            [PROGRAMS / "patent-pipelines", *arguments], cwd=tmp_path, text=True
        )

    model = run("starter", "--params", params).split()[-1]
    assert "Plough parts" in run("classify", "--text", PLOUGH, "--model", model)
