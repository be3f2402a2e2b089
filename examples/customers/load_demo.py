"""Puts the customers and their workflow into a space named Demo, unless there is one."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import make_customers

import siftwell
from siftwell.workflow.document import Document
from siftwell.workflow.merging import merged

HERE = Path(__file__).parent


def main() -> None:
    if any(space.path == "default/Demo" for space in siftwell.Space.all()):
        return
    make_customers.main()
    space = siftwell.Space("default/Demo").create("To try things in")
    customers = siftwell.Dataset("customers", space.path).create(summary="Made-up people, with everyday faults")
    customers.load(HERE / "customers.csv", null_markers=["n/a"])

    written = Document.open(HERE / "workflow.yaml")
    steps = written.data["steps"] | {"customers": {"type": "source", "dataset": "customers"}}
    with TemporaryDirectory() as folder:
        file = Path(folder, "workflow.yaml")
        file.write_text(merged(written, written.data | {"steps": steps}), encoding="utf-8")
        space.save_workflow(file, written.data["name"])
    print("The demo is in the space Demo.", file=sys.stderr)


if __name__ == "__main__":
    main()
