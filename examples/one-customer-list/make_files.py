"""Writes two days of exports from three systems. The people are made up, and many are in more than one."""

import csv
import json
import random
import sys
from datetime import date, timedelta
from pathlib import Path

GIVEN = [
    "Robert",
    "William",
    "Elizabeth",
    "Margaret",
    "Thomas",
    "Ida",
    "Priya",
    "Omar",
    "Chloe",
    "Daniel",
    "Aisha",
    "Hugh",
    "Nora",
    "Felix",
    "Grace",
    "Ian",
]
NICKNAMES = {"Robert": "Bob", "William": "Bill", "Elizabeth": "Liz", "Thomas": "Tom", "Daniel": "Dan"}
FAMILY = [
    start + end
    for start in ["Ash", "Black", "Brad", "Hol", "Kings", "Lang", "Mar", "Red", "Stan", "Whit"]
    for end in ("by", "ford", "ley", "ton", "wood")
]
STREETS = ["Alder", "Quay", "Mill", "Station", "Church", "Park", "Victoria", "Albion", "Chapel", "Orchard"]
TOWNS = {"Hull": "HU", "Leeds": "LS", "York": "YO", "Derby": "DE", "Bath": "BA"}
PEOPLE, NEW_ON_DAY_TWO = 600, 30


def address(chance):
    town = chance.choice(list(TOWNS))
    postcode = f"{TOWNS[town]}{chance.randint(1, 19)} {chance.randint(1, 9)}{''.join(chance.sample('ABDEFGHJLN', 2))}"
    return {"street": f"{chance.randint(1, 180)} {chance.choice(STREETS)} Road", "town": town, "postcode": postcode}


def person(number, chance):
    given, family = chance.choice(GIVEN), chance.choice(FAMILY)
    return address(chance) | {
        "number": number,
        "given": given,
        "family": family,
        "born": date(1945, 1, 1) + timedelta(chance.randrange(21_000)),
        "email": f"{given}.{family}{chance.randint(1, 999)}@example.com".lower(),
        "phone": f"7700 900{number:03}",
        "changed": date(2025, 1, 1) + timedelta(chance.randrange(400)),
        "systems": chance.sample(["crm", "shop", "billing"], chance.randint(1, 3)),
    }


def crm(p):
    return {
        "Contact ID": 1000 + p["number"],
        "First Name": p["given"],
        "Last Name": p["family"],
        "Date of Birth": f"{p['born']:%d/%m/%Y}",
        "E-mail": p["email"] if p["number"] % 7 else "",
        "Mobile": "0" + p["phone"],
        "Address": p["street"],
        "Town": p["town"],
        "Postcode": p["postcode"],
        "Last Modified": f"{p['changed']:%d/%m/%Y}",
    }


def shop(p):
    return {
        "user": 1000 + p["number"] * 7 % 1009,
        "name": f"{NICKNAMES.get(p['given'], p['given'])} {p['family']}",
        "email": p["email"].upper() if p["number"] % 5 == 0 else p["email"],
        "street": p["street"].replace("Road", "Rd"),
        "city": p["town"],
        "zip": p["postcode"].replace(" ", "").lower(),
        "updated": f"{p['changed']}",
    }


def billing(p):
    return {
        "ACCOUNT": f"{p['number']:06}",
        "HOLDER": f"{p['family']}, {p['given']}".upper(),
        "BORN": f"{p['born']:%d.%m.%Y}",
        "PHONE": "+44 " + p["phone"],
        "STREET": p["street"].upper(),
        "CITY": p["town"].upper(),
        "POSTCODE": p["postcode"],
        "CHANGED": f"{p['changed']:%d.%m.%Y}",
    }


def write_day(folder, day, people):
    def rows(system):
        return [system(p) for p in people if system.__name__ in p["systems"]]

    for system, delimiter in ((crm, ","), (billing, ";")):
        with (folder / f"{system.__name__}-{day}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(system(people[0])), delimiter=delimiter)
            writer.writeheader()
            writer.writerows(rows(system))
    (folder / f"shop-{day}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows(shop)), encoding="utf-8")


def main(folder):
    folder.mkdir(exist_ok=True)
    chance = random.Random(1)
    people = [person(number, chance) for number in range(PEOPLE + NEW_ON_DAY_TWO)]
    write_day(folder, "2026-03-02", people[:PEOPLE])
    # The second day has only what has changed. Those who moved have told just one of the systems.
    known = [p for p in people if "crm" in p["systems"] and crm(p)["E-mail"]]
    moved = [p | address(chance) | {"changed": date(2026, 3, 3), "systems": p["systems"][:1]} for p in known[:20]]
    write_day(folder, "2026-03-03", moved + people[PEOPLE:])


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("in"))
