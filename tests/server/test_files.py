"""A space's import and export folders, through the API."""

import pytest

from siftwell import SiftwellError
from siftwell.home import home

COPY = {
    "rows": {"type": "source", "file": "in/a.csv"},
    "copy": {"type": "export", "input": "rows", "file": "out/b.csv"},
}


def put(client, space, name, text="a\n1\n", **more):
    upload = client.post(f"{space}/uploads", params={"name": "a.csv"}, content=text).json()["id"]
    return client.post(f"{space}/files", json={"upload": upload, "name": name, **more})


def names(client, space):
    return sorted(file["name"] for file in client.get(f"{space}/files").json())


def test_a_workflow_reads_what_was_uploaded_and_its_export_can_be_downloaded(designer, space, run_as):
    assert [put(designer, space, "in/a.csv").status_code for _ in range(2)] == [204, 409]
    assert put(designer, space, "in/a.csv", "a\n2\n", replace=True).status_code == 204
    run_as("designer", COPY)
    assert names(designer, space) == ["../export/out/b.csv", "in/a.csv"]
    assert designer.get(f"{space}/file", params={"name": "../export/out/b.csv"}).text == "a\n2\n"
    assert [designer.delete(f"{space}/file", params={"name": "in/a.csv"}).status_code for _ in range(2)] == [204, 404]


@pytest.mark.parametrize("name", ["../../2/import/a.csv", "../../../catalog.sqlite", "~/a.csv", ".", "link/a.csv"])
def test_no_name_leads_out_of_the_space(designer, space, confinement_of, tmp_path, name):
    (tmp_path / "a.csv").write_text("kept")
    (confinement_of("designer").import_folder / "link").symlink_to(tmp_path)
    answers = [designer.request(method, f"{space}/file", params={"name": name}) for method in ("GET", "DELETE")]
    assert {one.status_code for one in [*answers, put(designer, space, name, replace=True)]} <= {403, 404}
    assert (names(designer, space), (tmp_path / "a.csv").read_text()) == ([], "kept")


def test_an_import_folder_that_is_a_link_is_only_read(designer, space, confinement_of, tmp_path):
    (shared := tmp_path / "shared").mkdir()
    (shared / "a.csv").write_text("kept")
    (folder := confinement_of("designer").import_folder).rmdir()
    folder.symlink_to(shared)
    assert put(designer, space, "b.csv").status_code == 403
    assert designer.delete(f"{space}/file", params={"name": "a.csv"}).status_code == 403
    assert (names(designer, space), designer.get(f"{space}/file?name=a.csv").text) == (["a.csv"], "kept")


def test_errors_name_files_as_the_workflow_does(designer, space, run_as):
    def error():
        with pytest.raises(SiftwellError) as raised:
            run_as("designer", COPY)
        assert str(home()) not in str(raised.value)
        return raised.value.data.file

    assert error() == "in/a.csv"
    put(designer, space, "in/a.csv")
    run_as("designer", COPY)
    assert error() == "out/b.csv"
