"""Measures `validate_addresses` on public data: python -m benchmarks.address_accuracy FOLDER [--part report].

Each file is halved. The rules were developed on the part `develop`; the manual quotes the part `report`.
"""

from __future__ import annotations

import argparse
import csv
import gzip
import json
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow
from pyarrow import parquet

import siftwell
from siftwell.contacts.addresses.words import STATES, keys

Row = dict[str, str]

# Written apart from the step's own tables.
SHORT = {
    "STREET": "St", "ROAD": "Rd", "AVENUE": "Ave", "DRIVE": "Dr", "LANE": "Ln", "COURT": "Ct", "PLACE": "Pl",
    "CIRCLE": "Cir", "BOULEVARD": "Blvd", "TERRACE": "Terr", "PARKWAY": "Pkwy", "HIGHWAY": "Hwy", "SQUARE": "Sq",
    "CLOSE": "Cl", "CRESCENT": "Cres", "GARDENS": "Gdns", "PARADE": "Pde", "TRAIL": "Trl", "NORTH": "N", "SOUTH": "S",
    "EAST": "E", "WEST": "W", "NORTHWEST": "NW", "NORTHEAST": "NE", "SOUTHWEST": "SW", "SOUTHEAST": "SE",
    "SAINT": "St", "MOUNT": "Mt", "FORT": "Ft", "CENTRE": "Ctr", "GREAT": "Gt", "AND": "&",
}  # fmt: skip
MATCHED = ("Verified correct", "Good match", "Good premise partial")
LAYOUT = {"full": "full", "building": ["number", "street", "postcode"]}
LETTERS = "abcdefghijklmnopqrstuvwxyz"


class Known(NamedTuple):
    lines: str
    unit: str
    city: str
    state: str
    postcode: str

    @property
    def identity(self) -> str:
        """The files list some addresses several times."""
        return re.sub(r"\W|_", "", "".join(self).upper())

    @property
    def building(self) -> tuple[str, str]:
        """Roughly: the postal district, and the last house number with the word after it or else the first words."""
        lines = " ".join(re.findall(r"[\w-]+", self.lines.upper().replace("'", "")))
        numbered = re.findall(r"(?<![\w-])[0-9][\w-]* \w+", lines)
        start = numbered[0 if self.state else -1] if numbered else " ".join(lines.split()[:2])
        return self.postcode.partition(" ")[0], start


def read(path: Path) -> list[Row]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def run_step(rows: list[Row], known: list[Row] | None = None, **settings: Any) -> list[Row]:
    tables = {"rows": rows} | ({"known": known} if known else {})
    steps: dict[str, Any] = {name: {"type": "source", "file": f"{name}.parquet"} for name in tables}
    steps["it"] = {"type": "validate_addresses", "input": "rows", **settings}
    steps["out"] = {"type": "export", "input": "it", "file": "out.parquet"}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for table, cells in tables.items():
            parquet.write_table(pyarrow.Table.from_pylist(cells), folder / f"{table}.parquet")
        (folder / "flow.yaml").write_text(json.dumps({"version": 1, "steps": steps}))
        siftwell.run(folder / "flow.yaml")
        return parquet.read_table(folder / "out.parquet").to_pylist()


def mistyped(text: str, dice: random.Random) -> str:
    """One letter of one word of four or more is dropped, added, changed, or swapped with the next."""
    if not (words := list(re.finditer("[A-Za-z]{4,}", text))):
        return text
    word = dice.choice(words)
    at, letter = dice.randrange(word.start(), word.end() - 1), dice.choice(LETTERS)
    edits = [text[at + 1], letter + text[at : at + 2], letter + text[at + 1], text[at + 1] + text[at]]
    return text[:at] + dice.choice(edits) + text[at + 2 :]


def messy(known: Known, dice: random.Random) -> str:
    """One line, with abbreviations and a typing error, and at times a second error or a bad postcode."""

    def shortened(word: re.Match[str]) -> str:
        short = SHORT.get(word[0].upper())
        return short + dice.choice(["", "", "."]) if short and dice.random() < 0.7 else word[0]

    lines, city = (re.sub("[A-Za-z]+", shortened, text) for text in (known.lines, known.city))
    lines, postcode = mistyped(lines, dice), known.postcode
    chance = dice.random()
    if chance < 0.2:
        lines, city = (lines, mistyped(city, dice)) if city else (mistyped(lines, dice), city)
    elif chance < 0.25:
        postcode = ""
    elif chance < 0.3 and (digits := [at for at, mark in enumerate(postcode) if mark.isdigit()]):
        at = dice.choice(digits)
        postcode = postcode[:at] + str((int(postcode[at]) + dice.randint(1, 9)) % 10) + postcode[at + 1 :]
    elif chance < 0.5:
        postcode = postcode.replace(" ", "")
    parts = [f"{lines} {known.unit}", city, f"{known.state} {postcode}"]
    text = dice.choice([", ", ", ", " "]).join(filter(None, map(str.strip, parts)))
    return dice.choice([str.upper, str.lower, str.title])(text)


def neighbours(known: Known, dice: random.Random) -> Iterator[tuple[str, Known]]:
    """Addresses that differ from a real one in just one part."""
    if numbers := list(re.finditer(r"(?<![\w-])(?<!UNIT )[0-9]+(?= )", known.lines)):
        number = numbers[0] if known.state else numbers[-1]
        other = dice.choice([str(int(number[0]) + dice.choice([1, 2, 10])), number[0] + "A", number[0] + "1"])
        yield "number", known._replace(lines=known.lines[: number.start()] + other + known.lines[number.end() :])
    swaps = {"STREET": "AVENUE", "AVENUE": "STREET", "ROAD": "CLOSE", "DRIVE": "COURT", "LANE": "ROAD"}
    if known.state:
        swaps |= {"NORTH": "SOUTH", "EAST": "WEST", "WEST": "EAST", "NORTHWEST": "NORTHEAST"}
    if words := list(re.finditer(rf"\b(?:{'|'.join(swaps)})\b", known.lines.upper())):
        found = dice.choice(words) if known.state else words[-1]  # an earlier one is in a business's name
        lines = known.lines[: found.start()] + swaps[found[0]] + known.lines[found.end() :]
        yield "street", known._replace(lines=lines)


def references(folder: Path) -> Iterator[tuple[str, list[Known]]]:
    us = read(folder / "us_reference_rrad.csv")
    yield "US", [Known(r["address1"], r["address2"], r["city"], r["state"], r["postalCode"]) for r in us]
    gb = read(folder / "gb_reference_fhrs.csv.gz")
    yield "GB", [Known(r["address_concat"].strip(), "", "", "", r["postcode"]) for r in gb]
    au = [r for r in read(folder / "au_parse_libpostal.csv") if r["house_number"] and r["postcode"]]
    lines = [f"{r['house_number']} {r['road']}" for r in au]
    yield (
        "AU",
        [
            Known(line, r["unit"], r["suburb"] or r["city"], "", r["postcode"])
            for line, r in zip(lines, au, strict=True)
        ],
    )


def verified(country: str, texts: list[str], reference: list[Known]) -> list[Row]:
    known = [{**row._asdict(), "identity": row.identity} for row in reference]
    columns = {name: name for name in Known._fields}
    settings = {"reference": "known", "reference_columns": columns, "enrich": "identity", "layout": LAYOUT}
    return run_step([{"text": text} for text in texts], known, columns="text", country=country, prefix="", **settings)


def measure_matching(country: str, everything: list[Known], part: str, seed: int, show: int) -> None:
    dice = random.Random(seed)
    half = len(everything) // 2
    own = everything[:half] if part == "develop" else everything[half:]
    own = list({row.identity: row for row in own}.values())
    clean = verified(country, [", ".join(filter(None, row)) for row in own], everything)
    got = verified(country, [messy(row, dice) for row in own], everything)
    counts: Counter[str] = Counter()
    for row, before, after in zip(own, clean, got, strict=True):
        if after["result"] not in MATCHED:
            outcome = "missed"
        elif after["identity"] == row.identity:
            outcome = "right"
        else:
            partly = after["result"] == MATCHED[2] and after["building"] == before["building"]
            outcome = "building only" if partly else "wrong"
        counts.update([outcome, f"clean {before['result']}"])
        if outcome != "right" and counts[outcome] <= show:
            print(
                f"    {outcome}: {after['text']} | {row} | {after['result']} | {after['suggestion'] or after['full']}"
            )
    shares = {name: f"{count / len(own):.2%}" for name, count in sorted(counts.items())}
    print(f"{country}: {len(own)} addresses: {shares}")

    listed, buildings = {row.identity for row in everything}, {row.building for row in everything}
    near = [pair for row in own for pair in neighbours(row, dice)]
    removed = {row.building for row in dice.sample(own, len(own) // 5)}
    trials = {
        "another number": (
            [row for kind, row in near if kind == "number" and row.building not in buildings],
            everything,
        ),
        "another street": ([row for kind, row in near if kind == "street" and row.identity not in listed], everything),
        "taken out": ([r for r in own if r.building in removed], [r for r in everything if r.building not in removed]),
    }
    for name, (rows, reference) in trials.items():
        results = verified(country, [messy(row, dice) for row in rows], reference)
        whole = [row for row in results if row["result"] in MATCHED[:2]]
        partial = sum(row["result"] == MATCHED[2] for row in results)
        print(f"  absent, {name}: of {len(rows)}, {len(whole)} matched and {partial} matched to the building only")
        for row in [row for row in results if row["result"] in MATCHED][:show]:
            print(f"    {row['text']} | {row['result']} | {row['full']}")


def measure_parsing(folder: Path, part: str, show: int) -> None:
    """A part is right if it has the labelled words, however they are abbreviated."""
    us_street = ["PreDirectional", "PreType", "", "PostType", "PostDirectional"]
    us = {
        "number": ["AddressNumber"],
        "street": [f"StreetName{name}" for name in us_street],
        "city": ["PlaceName"],
        "state": ["StateName"],
        "postcode": ["ZipCode"],
    }
    other = {"number": ["house_number"], "street": ["road"], "city": ["suburb", "city"], "postcode": ["postcode"]}
    files = [("US", "us_parse_labeled.csv", "address", us)]
    files += [(code, f"{code.lower()}_parse_libpostal.csv", "full_address", other) for code in ("GB", "AU")]
    for country, file, column, labels in files:
        rows = read(folder / file)[part == "report" :: 2]
        layout = {name: ["locality", "city"] if name == "city" and country != "US" else name for name in labels}
        parsed = run_step([{"text": row[column]} for row in rows], columns="text", country=country, layout=layout)
        right: Counter[str] = Counter()
        for row, ours in zip(rows, parsed, strict=True):
            wanted = {name: " ".join(row[label] for label in names) for name, names in labels.items()}
            same = [name for name in labels if _words(ours[name], name, country) == _words(wanted[name], name, country)]
            right.update([*same, *["all"] * (len(same) == len(labels))])
            if len(same) < len(labels) and show:
                print("   ", ours, {name: wanted[name] for name in labels if name not in same})
        print(f"{country}: {len(rows)} parsed:", {name: f"{right[name] / len(rows):.1%}" for name in [*labels, "all"]})


def _words(text: str | None, part: str, country: str) -> list[str]:
    text = " ".join((text or "").upper().replace(".", "").replace(",", " ").split())
    if part == "postcode":
        return [re.sub(r"\W", "", text)]
    return sorted(keys(STATES[country].get(text, text) if part == "state" else text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=["develop", "report"], default="report")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", type=int, default=0, help="list this many mistakes of each kind")
    options = parser.parse_args()
    measure_parsing(options.folder, options.part, options.show)
    for country, known in references(options.folder):
        measure_matching(country, known, options.part, options.seed, options.show)


if __name__ == "__main__":
    main()
