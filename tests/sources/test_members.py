import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest

from patent_pipelines.errors import InputError
from patent_pipelines.sources import members
from tests.builders import read_files
from tests.sources.xml.test_uspto import grant


def zipped(content, name="inner", **others):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for each, data in {name: content, **others}.items():
            archive.writestr(each, data)
    return buffer.getvalue()


def tarred(content):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        entry = tarfile.TarInfo("./inner")
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def read(tmp_path, content):
    (tmp_path / "download").write_bytes(content)
    return read_files(tmp_path / "download", tmp_path / "corpus")


@pytest.mark.parametrize(
    "layers",
    [[gzip.compress], [bz2.compress], [lzma.compress], [zipped, zipped, tarred, gzip.compress]],
)
@pytest.mark.parametrize("content", [grant().encode(), b"id,title\nUS7654321B2,H2O plough\n"])
def test_packing_changes_nothing(tmp_path, layers, content):
    for pack in layers:
        content = pack(content)
    assert read(tmp_path, content).head(9)["title"].to_pylist() == ["H2O plough"]


def test_indexes_and_drawings_in_an_archive_are_counted(tmp_path):
    others = {"TOC.xml": "<toc/>", "a.tif": "II*", "list.txt": "07654321\n", "README": "Hello"}
    skipped = read(tmp_path, zipped(grant(), **others)).summary["skipped"]
    assert skipped == {"other file (.xml)": 1, "other file (.tif)": 1, "other file (.txt)": 1}


def test_an_archive_of_nothing_known_names_its_member(tmp_path):
    with pytest.raises(InputError, match=r"download\. TOC\.xml, XML with the root <toc>"):
        read(tmp_path, zipped("<toc/>", "TOC.xml"))


@pytest.mark.parametrize("pack", [gzip.compress, zipped, lambda data: gzip.compress(tarred(data))])
def test_a_download_cut_short_is_never_taken_for_whole(tmp_path, pack):
    week = "".join(grant(str(7_000_000 + number**2)) for number in range(400)).encode()
    with pytest.raises(InputError, match="download it again"):
        read(tmp_path, pack(week)[:-2000])


def test_packing_past_the_limit_is_refused(tmp_path):
    content = grant().encode()
    for _ in range(members.DEEPEST_PACKING + 1):
        content = gzip.compress(content)
    with pytest.raises(InputError, match="more than 6 layers"):
        read(tmp_path, content)


@pytest.mark.parametrize("pack", [gzip.compress, zipped])
def test_expansion_past_the_limit_is_refused(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(members, "FREE_EXPANSION", 1000)
    with pytest.raises(InputError, match="over 200 times its size"):
        read(tmp_path, pack(grant(title=" " * 5_000_000).encode()))
