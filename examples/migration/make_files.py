"""Writes an old system's accounts, and what a trial load has left in the new one. Both are made up, with faults."""

import csv
import random
import sys
from datetime import date, timedelta
from pathlib import Path

COUNTRIES = {"D": "DE", "Deutschland": "DE", "A": "AT", "CH": "CH", "Schweiz": "CH"}
KINDS = {"01": "retail", "02": "trade", "07": "partner"}
NAMES = ["Müller", "Jäger", "Weiß", "Brandt", "Köhler", "Vogt", "Lindner", "Roth"]
TRADES = ["Bau", "Druck", "Elektro", "Logistik", "Optik"]
ACCOUNTS = 1000


def write(file, rows, encoding="utf-8", delimiter=","):
    with file.open("w", newline="", encoding=encoding) as opened:
        csv.writer(opened, delimiter=delimiter).writerows(rows)


def main(folder):
    folder.mkdir(exist_ok=True)
    chance = random.Random(1)
    old = [["KDNR", "FIRMA", "LAND", "ART", "ANGELEGT", "SALDO", "GELOESCHT"]]
    new = [["account", "name", "country", "kind", "opened", "balance"]]
    for number in range(1, ACCOUNTS + 1):
        account, name = f"{number:06}", f"{chance.choice(NAMES)} {chance.choice(TRADES)} GmbH"
        country, kind = chance.choice(list(COUNTRIES)), chance.choice(list(KINDS))
        opened, cents = date(2001, 1, 1) + timedelta(chance.randrange(9000)), chance.randrange(5_000_000)
        balance = f"{cents // 100:,}".replace(",", ".") + f",{cents % 100:02}"
        row = [account, name, country, kind, f"{opened:%d.%m.%Y}", balance, ""]
        old.append(row)
        if number % 25 == 0:
            row[6] = "X"
        elif number % 100 == 1:
            row[2] = "FL"  # not in the mapping table
        elif number % 200 == 2:
            row[3] = "09"
        elif number % 250 == 3:
            row[1:2] = [name, " Filiale Süd"]  # a semicolon without quotes
        elif number % 125 != 4:  # which the trial load lost
            loaded = name.replace("ü", "?").replace("ä", "?") if number < 40 else name
            new.append([account, loaded, COUNTRIES[country], KINDS[kind], opened, f"{cents / 100:.2f}"])
    new.append(["999999", "Test account", "DE", "retail", "2026-01-05", "0.00"])
    write(folder / "legacy.csv", old, "cp1252", ";")
    write(folder / "target.csv", new)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("in"))
