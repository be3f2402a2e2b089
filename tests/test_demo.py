import runpy
import shutil
from pathlib import Path

import siftwell


def test_the_studios_demo_is_loaded_once_and_runs(folder, monkeypatch):
    example = shutil.copytree(Path(__file__).parents[1] / "examples/customers", folder / "example")
    monkeypatch.syspath_prepend(example)
    for _ in range(2):
        runpy.run_path(str(example / "load_demo.py"), run_name="__main__")
    assert len(siftwell.Dataset("customers", "Demo").batches()) == 1
    result = siftwell.run(siftwell.Space("Demo").workflow("Customer quality"))
    assert [written.rows for written in result.outputs] == [440, 60, 3]
