"""Matching rows that stay with the engine gives what matching them in memory does."""

from functools import partial

import numpy as np
import pyarrow as pa
import pytest
from matching_data import people

import siftwell
from siftwell.formats.reader import Tools
from siftwell.matching import learning, planning
from siftwell.sql.relation import Relation
from siftwell.steps.identity import _rows, find_duplicates

PORTS = ["duplicates", "duplicates.pairs", "duplicates.choices"]


def in_three_portions(function, by, rows):
    marks = rows[by[-1]].to_numpy() if by else np.arange(len(rows))
    return pa.concat_tables(function(some) for part in range(3) if len(some := rows.filter(marks % 3 == part)))


def spread(patch, engine="duckdb"):
    patch.setattr(find_duplicates, "GATHERED_ROWS", 0)
    if engine == "spark":
        patch.setattr("siftwell.engines.spark.inputs.SMALL_BYTES", 0)
    else:
        applied = Relation.applied
        patch.setattr(Tools, "distributed", property(lambda _: True, lambda *_: None))
        patch.setattr(
            Relation,
            "applied",
            lambda rows, function, gives, by=(): applied(rows, partial(in_three_portions, function, by), gives, by),
        )


def outcome(rows, **settings):
    result = siftwell.dedupe(pa.Table.from_pylist(rows), **settings)
    return [result.to_arrow(port).to_pylist() for port in PORTS]


def with_copies():
    rows = people(400, 2)[0]
    return [*rows, *({**row, "id": f"é{number}", "system": None} for number, row in enumerate(rows[:40] * 2))]


@pytest.fixture
def small_samples(monkeypatch):
    """So that a few hundred rows are treated as millions are."""
    for module, name, value in [
        (learning, "_FEWEST_RECORDS", 300),
        (learning, "_PAIRS_PER_KEY", 30),
        (planning, "_SAMPLED_RECORDS", 150),
    ]:
        monkeypatch.setattr(module, name, value)


def test_the_result_is_the_same(engine, small_samples, monkeypatch):
    expected = outcome(with_copies(), id="id")
    assert 300 < len({row["cluster_id"] for row in expected[0]}) < 500
    spread(monkeypatch, engine)
    assert outcome(with_copies(), id="id", engine=engine) == expected


@pytest.mark.parametrize(
    ("count", "settings"),
    [
        (None, {"id": "id", "source": "system", "across_sources": True, "prefix": "m_"}),
        (None, {"blocking": ["system", "postcode"], "always_same": ["birth_date"], "never_same": ["family_name"]}),
        (1, {}),
    ],
)
def test_with_settings(count, settings, monkeypatch):
    expected = outcome(with_copies()[:count], **settings)
    spread(monkeypatch)
    assert outcome(with_copies()[:count], **settings) == expected


def test_a_repeated_id_is_named(monkeypatch):
    spread(monkeypatch)
    with pytest.raises(siftwell.DataError, match=r"The id .b. is in rows 2 and 3"):
        outcome([{"id": id, "name": "Ida Voss"} for id in "abb"], id="id")


def test_rows_that_are_staged_in_a_file_give_the_same(monkeypatch):
    rows = [{**row, "visits": number % 7} for number, row in enumerate(people(400, 2)[0][:60])]
    expected = outcome(rows, id="id")
    monkeypatch.setattr(_rows, "_CELLS_IN_MEMORY", 0)
    assert outcome(rows, id="id") == expected
