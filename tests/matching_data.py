"""Made-up people with duplicates, and ways to compare clusterings."""

from collections import defaultdict
from dataclasses import replace
from functools import cache

from benchmarks.made_up_records import RECIPES, made_up


@cache
def people(entities, seed):
    """Rows with an `id` and a `system`, and the person of each."""
    recipe = replace(RECIPES["British, 60 rows"], entities=entities, copied=0.5)
    rows, truth = made_up(recipe, seed)
    systems = ("crm", "shop", "app")
    return [{"id": str(number), "system": systems[number % 3], **row} for number, row in enumerate(rows)], truth


def groups(table, id="id"):
    members = defaultdict(set)
    for row in table.to_pylist():
        members[row["cluster_id"]].add(row[id])
    return sorted(map(sorted, members.values()))
