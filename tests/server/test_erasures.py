import pyarrow

from siftwell import Dataset


def test_only_an_administrator_of_the_server_erases_in_every_space(no_workers, outsider, administrator, other_space):
    Dataset("people").create(auto_tag=False).load(pyarrow.table({"id": [7, 8]}))
    asked = {"columns": ["id"], "keys": ["7"], "everywhere": True}
    refusals = [outsider.post(f"{other_space}/erasures{path}", json=asked).status_code for path in ("", "/plan")]
    assert (refusals, len(Dataset("people").read())) == ([403, 403], 2)
    assert administrator.post(f"{other_space}/erasures", json=asked).status_code == 201
    assert Dataset("people").read()["id"].to_pylist() == [8]
