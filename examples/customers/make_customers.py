"""Writes customers.csv: made-up people, saved as a European spreadsheet saves them, with everyday faults."""

import csv
import random
import unicodedata
from pathlib import Path

FIRST_NAMES = ["Amelia", "Björn", "Chloé", "Daniel", "Elif", "Finn", "Grace", "Hugo", "Inés", "Jonas", "Maya", "Noah"]
LAST_NAMES = ["Adler", "Bauer", "Costa", "Dubois", "García", "Janssen", "Khan", "Müller", "Novak", "O'Neill", "Rossi"]
CITIES = [("Dresden", "01067", "DE"), ("Köln", "50667", "DE"), ("Nice", "06000", "FR"), ("Málaga", "29001", "ES")]


def customer(number: int, dice: random.Random) -> dict[str, str]:
    first, last = dice.choice(FIRST_NAMES), dice.choice(LAST_NAMES)
    city, postcode, country = dice.choice(CITIES)
    mailbox = unicodedata.normalize("NFKD", f"{first}.{last}{number}").encode("ascii", "ignore").decode().lower()
    row = {
        "Customer ID": str(1000 + number),
        "Name": f"{first} {last}",
        "Email": f"{mailbox}@example.com",
        "City": city,
        "Postcode": postcode,
        "Country": country,
        "Born": f"{dice.randint(1, 28):02}.{dice.randint(1, 12):02}.{dice.randint(1945, 2005)}",
        "Balance": f"{dice.uniform(0, 4000):_.2f}".replace(".", ",").replace("_", "."),
    }
    faults = [
        {"Name": f"  {first} {last} "},
        {"Email": row["Email"].upper()},
        {"Country": country.lower()},
        {"Email": ""},
        {"Balance": "n/a"},
        {"Email": f"{mailbox}(at)example.com"},
        {"Postcode": postcode[1:]},
        {"Born": "01.01.1900"},
        {"Balance": f"-{row['Balance']}"},
        {"Customer ID": str(999 + number)},
    ]
    return row | dice.choice(faults) if dice.random() < 0.2 else row


def main() -> None:
    dice = random.Random(1)
    rows = [customer(number, dice) for number in range(1, 501)]
    with Path(__file__).with_name("customers.csv").open("w", encoding="cp1252", newline="") as file:
        file.write("Customer list, all regions\r\n\r\n")
        writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
