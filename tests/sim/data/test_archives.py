import io
import struct
import zipfile

import pytest

from offing.sim.data.archives import members
from offing.sim.errors import InputError


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return bytearray(buffer.getvalue())


def patched(data, offset, layout, value):
    """An archive with one field of its central directory overwritten."""
    struct.pack_into(layout, data, data.index(b"PK\x01\x02") + offset, value)
    return data


def test_an_archive_is_known_by_content_and_its_clutter_skipped(tmp_path):
    path = tmp_path / "grid.nc"
    path.write_bytes(
        zipped({"d/": "", "d/a.nc": "A", "./b": "B", "__MACOSX/d/._a.nc": "x", ".DS_Store": "x"})
    )
    assert members(path, 10_000) == [("d/a.nc", b"A"), ("./b", b"B")]


def test_another_kind_of_file_gives_none_whatever_its_size(tmp_path):
    path = tmp_path / "plain.zip"
    path.write_bytes(b"CDF" + bytes(5000))
    assert members(path, 10) is None


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({"a": bytes(1_000_000)}), "unpacks to more than"),
        (patched(zipped({"a": bytes(1_000_000)}), 24, "<I", 10), "damaged"),
        (patched(zipped({"a": "text"}), 8, "<H", 1), "encrypted"),
        (patched(zipped({"a": "text"}), 16, "<I", 0), "damaged"),
        (zipped({"a": "text"})[:40], "damaged"),
        (zipped({"a": "text"}, zipfile.ZIP_BZIP2), "Deflate"),
    ],
    ids=["bomb", "understated size", "encrypted", "wrong checksum", "cut short", "bzip2"],
)
def test_a_bad_archive_is_refused_by_name(tmp_path, data, cause):
    path = tmp_path / "bad.zip"
    path.write_bytes(data)
    with pytest.raises(InputError, match=rf"bad\.zip.*{cause}"):
        members(path, 100_000)


@pytest.mark.parametrize("name", ["absent.zip", "."])
def test_a_missing_file_or_a_folder_is_bad_input(tmp_path, name):
    with pytest.raises(InputError, match="cannot read"):
        members(tmp_path / name, 100)
