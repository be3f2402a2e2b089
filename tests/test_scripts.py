import pytest
from harness import run_steps, write_sources, write_workflow

import siftwell


def script(folder, code, **settings):
    given = write_sources(folder, {"in": "zip,n,price\n04101,9007199254740993,0.10\n90210,,2.50\n"})
    return given | {"it": {"type": "script", "inputs": "in", "code": code, **settings}}


def test_values_come_back_unchanged_and_secrets_stay_out(folder, monkeypatch):
    monkeypatch.setenv("DATABASE_PASSWORD", "hunter2")
    code = "import os\nINPUT_DATA[0].assign(leak='hunter2' in str(os.environ), given=PARAMETERS['who'])"
    steps = script(folder, code, parameters={"who": "${who}"})
    assert run_steps(folder, steps, ["it"], parameters={"who": "');"})[1]["it"] == (
        "zip,n,price,leak,given\n04101,9007199254740993,0.10,false,');\n90210,,2.50,false,');\n"
    )


def test_it_needs_no_input_and_runs_once_however_often_the_run_is_planned(folder):
    (folder / "make.py").write_text(
        "import pandas\nopen('runs', 'a').write('x')\nreturn pandas.DataFrame({'a': ['=1']})"
    )
    assert run_steps(folder, {"it": {"type": "script", "file": "make.py"}}, ["it"])[1]["it"] == "a\n'=1\n"
    assert (folder / "runs").read_text() == "x"


def test_check_learns_the_columns_from_empty_input(folder):
    steps = script(folder, "assert INPUT_DATA[0].empty\nreturn INPUT_DATA[0].assign(total=1)")
    steps["sorted"] = {"type": "sort", "input": "it", "by": "totl"}
    [problem] = siftwell.check(write_workflow(folder, steps))
    assert "Did you mean 'total'?" in str(problem)


@pytest.mark.parametrize(
    ("code", "settings", "message"),
    [
        ("print('so far')\n1 / 0", {}, r"script, line 2: The script failed: ZeroDivisionError.*so far"),
        ("x = (", {}, "line 1: This is not valid Python"),
        ("return 5", {}, "must return a pandas DataFrame, not int"),
        ("return '${who}'", {}, "A parameter cannot be a part of the code"),
        ("raise SystemExit(4)", {}, "ended with status 4"),
        ("while True: pass", {"time_limit": 1}, "stopped after 1 s"),
        ("import time\nx = b'x' * 600_000_000\ntime.sleep(60)", {"memory_limit": 400}, "stopped at 400 MB"),
    ],
)
def test_a_failure_is_named(folder, code, settings, message):
    with pytest.raises(siftwell.SiftwellError, match=message):
        run_steps(folder, script(folder, code, **settings), ["it"], parameters={"who": "x"})
    assert not list(folder.glob("out*"))


@pytest.mark.parametrize(
    ("code", "rows"),
    [
        ("from pandas import *\nn = 1\ndef more():\n  global n\n  n += 1\nmore()\nDataFrame({'n': [n]})", "n\n2\n"),
        ("import pickle\nclass Model: pass\npickle.dumps(Model())\nINPUT_DATA[0][['zip']][1:]", "zip\n90210\n"),
        ("try:\n  return INPUT_DATA[0][['zip']]\nexcept:\n  return None", "zip\n04101\n90210\n"),
        ("INPUT_DATA[0].assign(k=1).groupby('k')[['price']].prod()", "k,price\n1,0.25\n"),
        ("INPUT_DATA[0][['price']].describe().loc[['mean', '25%']]", "index,price\nmean,1.3\n25%,0.7\n"),
        ("INPUT_DATA[0][['price']].agg(['min', 'max'])", "index,price\nmin,0.10\nmax,2.50\n"),
        (
            "import pandas as pd\npd.DataFrame({'bin': pd.cut([1, 9], [0, 5]), 'month': pd.Period('2020-01', 'M')})",
            'bin,month\n"(0, 5]",2020-01\n,2020-01\n',
        ),
    ],
)
def test_everyday_python_and_pandas(folder, code, rows):
    assert run_steps(folder, script(folder, code), ["it"])[1]["it"] == rows


@pytest.mark.parametrize(
    "mean",
    [
        "groupby('k')[['p']].mean()",
        "pivot_table('p', 'k')",
        "assign(p=rows.p.mean())",
        "assign(p=rows.p.shift().fillna(rows.p.mean()))",
    ],
)
def test_the_mean_of_decimals_is_not_rounded(folder, mean):
    code = f"rows = INPUT_DATA[0]\nrows.{mean}[['p']][:1].reset_index(drop=True)"
    steps = write_sources(folder, {"in": "k,p\na,0.5\na,1.0\n"})
    steps["it"] = {"type": "script", "inputs": "in", "code": code}
    assert run_steps(folder, steps, ["it"])[1]["it"] == "p\n0.75\n"


@pytest.mark.parametrize(
    "step",
    [
        {"type": "sql", "query": "select max(late) + 1 as n from t"},
        {"type": "script", "code": "INPUT_DATA[0].assign(n=INPUT_DATA[0].late + 1)[['n']].dropna()"},
    ],
)
def test_check_does_not_take_a_column_that_starts_empty_for_text(folder, step):
    steps = write_sources(folder, {"t": "id,late\n" + "1,\n" * 20_000 + "2,5\n"}) | {"it": {"inputs": "t", **step}}
    assert not siftwell.check(write_workflow(folder, steps))
    assert run_steps(folder, steps, ["it"])[1]["it"] == "n\n6\n"
