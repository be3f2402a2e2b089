"""Labelled sets of made-up people and companies, in several languages, to check that matching is not overfitted."""

from __future__ import annotations

import datetime as dt
import random
from collections.abc import Callable
from dataclasses import dataclass

Record = dict[str, str]


@dataclass(frozen=True)
class Recipe:
    locale: str
    headings: dict[str, str]  # of the fields that the set has
    entities: int = 4000
    copied: float = 0.3  # the share of entities with further records
    most_copies: int = 3
    date_format: str = "%Y-%m-%d"
    companies: bool = False


def _headings(text: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in text.split(","))


_ENGLISH = _headings("given=Forename,family=Surname,born=DOB,street=Address,postcode=Postcode,city=Town,email=Email")
RECIPES = {
    "German": Recipe(
        "de_DE",
        _headings("given=Vorname,family=Name,born=Geb.-Datum,street=Straße,postcode=PLZ,city=Ort"),
        date_format="%d.%m.%Y",
    ),
    "German, names and date parts": Recipe(
        "de_DE", _headings("given=vn,family=nn,year=gj,month=gm,day=gt"), 9000, 0.1, 1
    ),
    "French, whole name and address": Recipe("fr_FR", _headings("name=Client,address=Adresse,phone=Tél")),
    "Spanish, three fields": Recipe(
        "es_ES", _headings("name=Titular,born=F. Nac.,city=Población"), date_format="%d/%m/%Y"
    ),
    "Polish, headings a to f": Recipe("pl_PL", _headings("given=a,family=b,street=c,city=d,phone=e,born=f")),
    "Russian": Recipe("ru_RU", _headings("family=Фамилия,given=Имя,born=Дата рождения,city=Город,phone=Телефон")),
    "Japanese": Recipe("ja_JP", _headings("family=姓,given=名,born=生年月日,address=住所,phone=電話")),
    "Dutch, name and e-mail": Recipe("nl_NL", _headings("name=Klant,email=Contact")),
    "Italian companies": Recipe("it_IT", _headings("name=Denominazione,street=Sede,city=Località"), companies=True),
    "US companies": Recipe("en_US", _headings("name=Account,address=Location,phone=Switchboard"), companies=True),
    "British, name and address": Recipe("en_GB", _headings("name=Name,street=Address,postcode=Postcode")),
    "British, mostly duplicates": Recipe("en_GB", _ENGLISH, 400, 1, 20, "%d %b %Y"),
    "British, 60 rows": Recipe("en_GB", _ENGLISH, 40),
    "British, no duplicates": Recipe("en_GB", _ENGLISH, copied=0),
    "US, name and address, no duplicates": Recipe("en_US", _headings("name=name,address=address"), copied=0),
}


def made_up(recipe: Recipe, seed: int) -> tuple[list[Record], list[int]]:
    """The rows, and the entity of each."""
    maker = _Maker(recipe, seed)
    dice, rows, previous = maker.dice, [], None
    for entity in range(recipe.entities):
        previous = original = maker.entity(previous if dice.random() < 0.25 else None)
        copies = dice.randint(1, recipe.most_copies) if dice.random() < recipe.copied else 0
        rows += [(maker.written(maker.spoiled(original) if copy else original), entity) for copy in range(copies + 1)]
    dice.shuffle(rows)
    return [row for row, _ in rows], [entity for _, entity in rows]


class _Maker:
    def __init__(self, recipe: Recipe, seed: int) -> None:
        from faker import Faker

        self.recipe, self.dice, self.fake = recipe, random.Random(seed), Faker(recipe.locale)
        self.fake.seed_instance(seed)
        self.towns = [self.fake.city() for _ in range(150)]

    def home(self) -> Record:
        town = self.towns[int(len(self.towns) * self.dice.random() ** 2)]
        street = self.fake.street_address().replace("\n", ", ")
        return {"street": street, "postcode": self.fake.postcode(), "city": town, "phone": self.fake.phone_number()}

    def entity(self, relative: Record | None) -> Record:
        """A relative shares the home, and mostly the surname. Of companies, it is a branch or in the same building."""
        fake, dice = self.fake, self.dice
        if self.recipe.companies:
            company = {"given": "", "family": fake.company(), **self.home()}
            shared = dice.choice([["family"], ["street", "postcode", "city"]])
            return company | {field: relative[field] for field in shared if relative}
        born = dt.date(1935, 1, 1) + dt.timedelta(dice.randrange(26_000))
        person = {"given": fake.first_name(), "family": fake.last_name(), "born": born.isoformat(), **self.home()}
        chances = {"street": 1, "postcode": 1, "city": 1, "family": 0.75, "phone": 0.5, "born": 0.02}
        person |= {field: relative[field] for field, chance in chances.items() if relative and dice.random() < chance}
        mailbox = dice.choice(["{0}.{1}", "{0[0]}{1}{2}", "{0}{2}", "{1}_{0}{2}"])
        mailbox = mailbox.format(person["given"], person["family"], dice.randrange(100)).lower().replace(" ", "")
        return person | {"email": f"{mailbox}@{fake.free_email_domain()}"}

    def spoiled(self, original: Record) -> Record:
        dice, record = self.dice, dict(original)
        events: list[tuple[float, Callable[[], Record]]] = [
            (0.08, self.home),
            (0.02, lambda: {"family": self.fake.last_name()}),
            (0.03, lambda: {"given": original["family"], "family": original["given"]}),
            (0.04, lambda: {"given": original["given"][:1]}),
            (0.1, lambda: {"email": self.fake.free_email()}),
            (0.1, lambda: {"phone": self.fake.phone_number()}),
        ]
        for chance, event in [] if self.recipe.companies else events:
            record |= event() if dice.random() < chance else {}
        if self.recipe.companies and dice.random() < 0.4:
            record["family"] = record["family"].rsplit(" ", 1)[0].rstrip(",")
        for field, text in record.items():
            roll = dice.random()
            if roll < 0.07 and field != "family":
                record[field] = dice.choice(["", "", "n/a"])
            elif roll < 0.2 and len(text) > 1:
                record[field] = self.mistyped(text, keep_length=field == "born")
            elif roll < 0.3:
                record[field] = text.upper()
        return record

    def mistyped(self, text: str, *, keep_length: bool) -> str:
        at, other = self.dice.randrange(len(text) - 1), self.dice.choice(text)
        if keep_length:
            at = self.dice.choice([3, 6, 9])
            return text[:at] + str(self.dice.randrange(1, 9)) + text[at + 1 :]
        slips = ["", other, text[at] + other]
        swapped = text[:at] + text[at + 1] + text[at] + text[at + 2 :]
        return self.dice.choice([swapped, *(text[:at] + slip + text[at + 1 :] for slip in slips)])

    def written(self, record: Record) -> Record:
        try:
            born = dt.date.fromisoformat(record.get("born", ""))
            date = {
                "born": born.strftime(self.recipe.date_format),
                "year": born.year,
                "month": born.month,
                "day": born.day,
            }
        except ValueError:
            date = dict.fromkeys(["born", "year", "month", "day"], "")
        known = {field: "" if text == "n/a" else text for field, text in record.items()}
        whole = {
            "name": f"{known['given']} {known['family']}".strip(),
            "address": f"{known['street']}, {known['postcode']} {known['city']}".strip(", "),
        }
        return {heading: str((record | date | whole)[field]) for field, heading in self.recipe.headings.items()}
