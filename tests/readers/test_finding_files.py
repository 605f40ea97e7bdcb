"""Which files of a folder are documents."""

from pathlib import Path

import pytest

from fga import InputError
from fga.readers.folders import find

pytestmark = pytest.mark.quick


@pytest.fixture
def vault(machine):
    files = {
        "a.md": "Text.",
        "b.PNG": "x",
        "c.md": "",
        "d.txt": "\ufeff \r\n",
        ".e": "x",
        ".git/f": "x",
        "~$g.docx": "x",
    }
    for name, text in (files | {".store/h": "x", "REPORT.md": "Ours.", "i.bin": "\0\1\2"}).items():
        machine.write(f"vault/{name}", text)

    def names_and_notices(*inputs):
        said = []
        found = find([*map(Path, inputs)], [Path("vault/.store")], lambda path: path.name == "REPORT.md", said.append)
        return [document.name for document in found], said

    return names_and_notices


def test_what_is_no_document_is_counted_in_one_line(vault):
    names, said = vault("vault")

    assert names == ["a.md", "i.bin"]
    assert said == ["Passed over 2 empty notes, 2 hidden files, 1 hidden folder, 1 picture."]


def test_a_file_that_is_named_is_never_passed_over(vault):
    names, said = vault("vault", "vault/b.PNG", "vault/.e")

    assert names == ["a.md", "i.bin", "b.PNG", ".e"]
    assert said == ["Passed over 2 empty notes, 1 hidden file, 1 hidden folder."]


def test_a_folder_of_pictures_says_so(machine, vault):
    machine.write("album/a.jpg", "x")

    with pytest.raises(InputError, match=r"no files to read in album\. Passed over 1 picture"):
        vault("album")


def test_files_with_one_stem_get_folders_named_by_their_endings(tmp_path):
    found = find([tmp_path / name for name in ("app.log", "app.env", "inc.md")], [], lambda path: False, print)

    assert [each.folder for each in found] == ["app-log", "app-env", "inc"]
