"""The step gives the answers of the phonenumbers library."""

import csv
import random

import phonenumbers
import pyarrow
import pytest
from conftest import SHARED
from harness import write_workflow
from pyarrow import parquet

import siftwell

REGIONS = sorted(phonenumbers.SUPPORTED_REGIONS)
TYPES = {value: name.lower() for name, value in vars(phonenumbers.PhoneNumberType).items() if name.isupper()}
ANSWERS = ["valid", "valid_for_region", "possible", "country", "type", "e164"]


def by_the_library(text, region):
    try:
        number = phonenumbers.parse(text, region)
    except phonenumbers.NumberParseException:
        return (False, False, False, None, None, None)
    valid, country = phonenumbers.is_valid_number(number), phonenumbers.region_code_for_number(number)
    return (
        valid,
        phonenumbers.is_valid_number_for_region(number, region),
        phonenumbers.is_possible_number(number),
        None if country == "001" else country,
        TYPES[phonenumbers.number_type(number)] if valid else None,
        phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164) if valid else None,
    )


def differences(folder, numbers, engine="duckdb", country=None):
    step = {"type": "validate_phones", "input": "in", "column": "text", "prefix": ""}
    step |= {"country": country} if country else {"country_column": "region"}
    steps = {"in": {"type": "source", "file": "in.parquet"}, "it": step | {"checks": ANSWERS[:3]}}
    steps["out"] = {"type": "export", "input": "it", "file": "out.parquet", "overwrite": True}
    parquet.write_table(pyarrow.table(list(zip(*numbers, strict=True)), ["text", "region"]), folder / "in.parquet")
    siftwell.run(write_workflow(folder, steps), engine=engine)
    ours = [tuple(row.values()) for row in parquet.read_table(folder / "out.parquet", columns=ANSWERS).to_pylist()]
    pairs = zip(numbers, ours, strict=True)
    return [(number, got, wanted) for number, got in pairs if got != (wanted := by_the_library(*number))]


def messy_numbers(seed, count, regions=REGIONS):
    dice = random.Random(seed)
    examples = [
        (region, example)
        for region in regions
        for kind in phonenumbers.supported_types_for_region(region)
        if (example := phonenumbers.example_number_for_type(region, kind))
    ]
    for _ in range(count):
        region, example = dice.choice(examples)
        digits = list(phonenumbers.national_significant_number(example))
        for _ in range(dice.choice([0, 0, 1, 1, 2, 5])):
            at = dice.randrange(len(digits) + 1)
            digits[at : at + dice.randrange(2)] = dice.choices("0123456789", k=dice.randrange(2))
        for _ in range(dice.randrange(4)):
            digits.insert(dice.randrange(len(digits) + 1), dice.choice("   --.()/" * 4 + "+x*A٣５\n–"))
        code = example.country_code
        trunk = phonenumbers.ndd_prefix_for_region(region, True) or "0"
        starts = ["", "", trunk, trunk, f"+{code} ", f"(+{code})", f"+{code} ({trunk})", f"{code}", f"{code}{trunk}"]
        starts += [f"00{code}", f"011 {code}", f"+00{code}", "+", "00", "tel:", f"{trunk}{trunk}", f"{trunk}15"]
        end = dice.choice([""] * 12 + [" ", ".", " x12", " ext. 4", "#", " / 5550123"])
        text = dice.choice(starts) + "".join(digits) + end
        if text.strip():
            yield text, dice.choice([region] * 6 + ["US", "GB", dice.choice(REGIONS), None])


def test_messy_numbers(folder, engine):
    assert differences(folder, list(messy_numbers(seed=1, count=6000)), engine) == []


@pytest.mark.parametrize("country", ["US", "JM", "GB", "IT", "AR"])
def test_messy_numbers_of_a_fixed_country(country, folder, engine):
    sharing = phonenumbers.region_codes_for_country_code(phonenumbers.country_code_for_region(country))
    numbers = [(text, country) for text, _ in messy_numbers(1, 800, [*sharing, *[country] * len(sharing)])]
    assert differences(folder, numbers, engine, country) == []


def test_public_examples(folder):
    path = SHARED / "data" / "contacts" / "phone_examples.csv"
    if not path.exists():
        pytest.skip("the public data is absent")
    numbers = []
    for row in csv.DictReader(path.read_text("utf-8").splitlines()):
        region = None if row["region"] == "001" else row["region"]
        numbers += [(row["e164"], "US"), (row["e164"], region)]
        numbers += [(row["national_number"], region), (row["national_prefix"] + row["national_number"], region)]
    assert len(numbers) > 4000
    assert differences(folder, numbers) == []
