"""A result must not depend on which values the sample happens to hold. Each case runs in both orders."""

import pytest
from harness import run_steps, write_sources

import siftwell


def grouped(formula, where="true"):
    return {
        "some": {"type": "filter", "input": "in", "where": where},
        "it": {"type": "group", "input": "some", "aggregates": {"r": formula}},
    }


def outcome(folder, lines, steps, **settings):
    given = write_sources(folder, {"in": {"text": "k;a\n" + "\n".join(lines), **settings}})
    try:
        return run_steps(folder, given | steps, ["it"])[1]["it"].split("\n", 1)[1]
    except siftwell.DataError as error:
        return str(error)


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize(
    ("many", "few", "steps", "expected"),
    [
        (["1;5"], ["1;1,234"], grouped("sum(a)"), "Set `locale`"),
        (["1;1 234"], ["1;1,234"], grouped("max(a)"), "Set `locale`"),
        (["1;1e3"], ["1;1.234"], grouped("sum(a)"), "Set `locale`"),
        (["1;01.01.2019"], ["1;03.04.2019"], grouped("max(a)"), "Set `locale`"),
        (["1;01.01.2019"], ["1;04.25.2019"], grouped("max(a)"), "2019-04-25\n"),
        (["1;23-12-01", "1;24-12-01"], ["1;24-01-31"], grouped("max(a)"), "the day or the year"),
        (["1;09.50"], ["1;100.25", "1;9.75"], grouped("max(a)"), "100.25\n"),
        (["1;true", "1;false"], ["1;1"], grouped("max(a)"), "true\n"),
        (["1;n/a", "1;-"], ["1;9", "1;10"], grouped("max(a)"), "is not a number"),
        (["1;pending"], ["1;9", "1;10"], grouped("max(a)"), "'pending' in column 'a' is not a number"),
        ([f"1;{a}{b}" for a in "wxyz" for b in "abcdefg"], ["2;9", "2;10"], grouped("max(a)", "k = 2"), "10\n"),
        (["1;1e5"], ["1;123456789012345678"], grouped("last(a) filter (where length(a) > 9)"), "123456789012345678\n"),
    ],
)
def test_a_late_value_counts_as_an_early_one(folder, many, few, steps, expected, late):
    lines = [*many * 400, *few] if late else [*few, *many * 400]
    assert expected in outcome(folder, lines, steps)


@pytest.mark.parametrize("odd", ["123456789012345678", "1e-400"])
def test_a_number_that_a_float_would_change_stays_text(folder, odd):
    (folder / "in.csv").write_text("k,a\n" + "1,1e5\n" * 400 + f"2,{odd}\n")
    siftwell.convert("in.csv", "out.jsonl")
    assert (folder / "out.jsonl").read_text().endswith(f'"a":"{odd}"}}\n')


@pytest.mark.parametrize("formula", ["a + 1", "trim(a) + 1", "1 / (k - 2)", "k * 9223372036854775807"])
def test_a_bad_value_is_named_at_its_own_line(folder, formula, engine):
    given = write_sources(folder, {"in": "Title of the table\nk,a\n0,oops\n1,3\n\n2,oops\n1,4\n"})
    steps = {
        "some": {"type": "filter", "input": "in", "where": "k > 0"},
        "sorted": {"type": "sort", "input": "some", "by": "k desc"},
        "it": {"type": "transform", "input": "sorted", "set": {"b": formula}},
    }
    with pytest.raises(siftwell.DataError, match=r"in\.csv, line 6: "):
        run_steps(folder, given | steps, ["it"], engine)


@pytest.mark.parametrize(
    ("where", "expected"),
    [("k = 1", "2,1234.5\n"), ("b is not null", "2,1234.5\n"), ("k > 0", "'oops' in column 'a' is not a number")],
)
def test_each_step_judges_a_column_that_an_earlier_one_converted(folder, where, expected):
    steps = {
        "lenient": {"type": "transform", "input": "in", "set": {"b": "try_number(a)"}},
        "some": {"type": "filter", "input": "lenient", "where": where},
        "strict": {"type": "transform", "input": "some", "set": {"c": "a + 0"}},
        "it": {"type": "group", "input": "strict", "aggregates": {"n": "count(distinct c)", "most": "max(c)"}},
    }
    assert expected in outcome(folder, [*["1;5"] * 400, "1;1,234.5", "2;oops"], steps)


@pytest.mark.parametrize(("late", "expected"), [("1,234.5", "1234.5"), ("25.04.2019", "25.04.2019")])
def test_a_late_spelling_among_plain_numbers_is_written_as_an_early_one(folder, late, expected):
    steps = {"it": {"type": "filter", "input": "in", "where": "k = 2"}}
    for lines in ([*["1;5"] * 400, f"2;{late}"], [f"2;{late}", *["1;5"] * 400]):
        assert outcome(folder, lines, steps) == f"2,{expected}\n"


@pytest.mark.parametrize("repeats", [1, 400])
@pytest.mark.parametrize(
    ("heading", "cells", "written"),
    [
        ("Sort Code", ["20-10-15", "30-12-11"], ["20-10-15", "30-12-11"]),
        ("appVersion", ["13.10.15", "14.11.02"], ["13.10.15", "14.11.02"]),
        ("date_ref", ["20-10-15", "30-12-11"], ["2015-10-20", "2011-12-30"]),
        ("batch_id", ["20-10-2015", "30-12-2011"], ["2015-10-20", "2011-12-30"]),
        ("tag_ids", ["101", "101,102,103"], ["101", '"101,102,103"']),
        ("bids", ["101", "101,102,103"], ["101", "101102103"]),
    ],
)
def test_a_heading_tells_codes_and_lists_from_dates_and_numbers(folder, heading, cells, written, repeats):
    (folder / "in.csv").write_text(f"k;{heading}\n" + f"1;{cells[0]}\n" * repeats + f"1;{cells[1]}\n")
    siftwell.convert("in.csv", "out.csv")
    assert (folder / "out.csv").read_text().splitlines()[-2:] == [f"1,{cell}" for cell in written]
