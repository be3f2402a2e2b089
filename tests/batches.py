"""What the tests of datasets share."""

import os
from pathlib import Path

from siftwell import Dataset


def load(dataset, text, **settings):
    Path("batch.csv").write_bytes(text.encode())
    return dataset.load("batch.csv", **settings)


def filled(*texts, name="d", space=None, **details):
    dataset = Dataset(name, space).create(**details)
    for text in texts:
        load(dataset, text)
    return dataset


def column(table, name="a"):
    return table[name].to_pylist()


def types(dataset):
    return {one.name: one.shown_type for one in dataset.columns()}


def stored_files():
    return sorted(path for path in Path(os.environ["SIFTWELL_HOME"], "datasets").rglob("*") if path.is_file())
