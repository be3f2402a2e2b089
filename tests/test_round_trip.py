"""Export and then load gives the same table, but for what docs/formats.md says a format cannot hold."""

import datetime as dt
import random
from decimal import Decimal

import pyarrow as pa
import pytest
from files import export, table

PIECES = [
    *"aZé中😀,;|\"'\\#<&=0 \t\n\x01\u2028",
    *["007", "1.10", "1,5", "-1", "1e5", "true", "NULL", "NA", "Total", "03/04/2019", "2024-01-31", "_x000D_", "\r\n"],
]


def text(rng):
    return "".join(rng.choices(PIECES, k=rng.randint(1, 3)))


def whole(rng, digits):
    return rng.randrange(10 ** rng.randint(1, digits)) * rng.choice([1, -1])


def moment(rng):
    first, years = rng.choice([(dt.datetime(1, 1, 1), 9998), (dt.datetime(1900, 1, 1), 200)])
    step = rng.choice([10**6, 10**6, 1000, 1])
    return first + dt.timedelta(microseconds=rng.randrange(0, years * 365 * 86_400 * 10**6, step))


KINDS = {
    "text": (pa.string(), text),
    "integer": (pa.int64(), lambda rng: rng.choice([whole(rng, 18), whole(rng, 9), whole(rng, 9), 2**63 - 1])),
    "decimal(12,2)": (pa.decimal128(12, 2), lambda rng: Decimal(whole(rng, 12)).scaleb(-2)),
    "decimal(38,10)": (pa.decimal128(38, 10), lambda rng: Decimal(f"{whole(rng, 38)}e-10")),
    "float": (pa.float64(), lambda rng: rng.choice([rng.random(), rng.uniform(-1, 1) * 10 ** rng.randint(-300, 300)])),
    "boolean": (pa.bool_(), lambda rng: rng.random() < 0.5),
    "date": (pa.date32(), lambda rng: moment(rng).date()),
    "datetime": (pa.timestamp("us"), moment),
    "time": (pa.time64("us"), lambda rng: moment(rng).time()),
}
NESTED = {
    "list": (pa.list_(pa.int64()), lambda rng: [whole(rng, 18), None][: rng.randint(1, 2)]),
    "record": (pa.struct({"k": pa.string(), "n": pa.int64()}), lambda rng: {"k": text(rng), "n": whole(rng, 5)}),
}


def random_table(rng, kinds):
    """The table and the type of each column. Its last row is filled, since a last blank one is no row in a sheet."""
    chosen = rng.sample(list(kinds), rng.choice([1, 3, len(kinds), len(kinds)]))
    types = {f"{rng.choice(['c', 'Prix €', 'a,b', 'x.y'])} {index}": kind for index, kind in enumerate(chosen)}
    gaps = [rng.choice([0, 0.3, 0.3, 1]) for _ in range(rng.choice([0, 2, 12]))] + [0]
    gaps[0] = 0 if len(types) == 1 else gaps[0]
    columns = {
        name: pa.array([None if rng.random() < gap else kinds[kind][1](rng) for gap in gaps], kinds[kind][0])
        for name, kind in types.items()
    }
    return pa.table(columns), types


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("ending", ["parquet", "csv", "json", "jsonl", "xlsx", "xls"])
def test_a_table_comes_back(folder, ending, seed):
    nests = ending in ("parquet", "json", "jsonl")
    given, types = random_table(random.Random(f"{ending} {seed}"), KINDS | NESTED if nests else KINDS)
    declared = {} if ending == "parquet" else {name: kind for name, kind in types.items() if kind in KINDS}
    back = table(export(folder, given, f"out.{ending}", exact=True), types=declared)
    assert back.to_pylist() == given.to_pylist()
    assert back.equals(given)
