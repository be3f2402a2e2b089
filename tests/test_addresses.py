import csv
import io
import random
import re

import pytest
from harness import run_steps, write_sources

from siftwell.contacts.addresses.parsing import parse
from siftwell.contacts.addresses.standard import PARTS, spell

# Name, unit, number, street, box, locality, city, state and postcode.
PARSED = {
    "US": {
        "1600 Pennsylvania Avenue N.W., Washington, D.C. 20500": "||1600|PENNSYLVANIA AVE NW|||WASHINGTON|DC|20500",
        "350 fifth ave 21st floor new york ny 10118 0110": "|21ST FL|350|FIFTH AVE|||NEW YORK|NY|10118-0110",
        "1 Wall St, New York": "||1|WALL ST|||NEW YORK||",
        "Acme Inc, Ste. 200, 12 1/2 Elm St, Troy NY, USA": "ACME INC|STE 200|12 1/2|ELM ST|||TROY|NY|",
        "9 Benton Pl St Louis MO": "||9|BENTON PL|||ST LOUIS|MO|",
        "9 Park St North Reading MA 1864": "||9|PARK ST|||NORTH READING|MA|01864",
        "9 Park St, Dallas, TX 7520": "||9|PARK ST|||DALLAS|TX|7520",
        "9 Park St, Dallas, 7520": "||9|PARK ST|||DALLAS||7520",
        "5 Rose Ct": "||5|ROSE CT|||||",
        "5 Rose Ct Hartford CT": "||5|ROSE CT|||HARTFORD|CT|",
        "5 Rose Ct 06101": "||5|ROSE CT|||||06101",
        "5 Main St NE": "||5|MAIN ST NE|||||",
        "5 North St #4 Miami FL 33101": "|# 4|5|NORTH ST|||MIAMI|FL|33101",
        "5 Ocean Dr, Miami, FL 33139": "||5|OCEAN DR|||MIAMI|FL|33139",
        "80 W US Highway 50 Salida CO": "||80|W US HIGHWAY 50|||SALIDA|CO|",
        "10 Avenue B, New York, NY": "||10|AVENUE B|||NEW YORK|NY|",
        "P.O. Box 12345": "||||PO BOX 12345||||",
        "Post Office Box 7 Cañon City CO 81215": "||||PO BOX 7||CAÑON CITY|CO|81215",
        "Rural Route 2 Box 15, Ames, Iowa": "||||RR 2 BOX 15||AMES|IA|",
    },
    "GB": {
        "10 Downing St London sw1a2aa": "||10|DOWNING STREET|||LONDON||SW1A 2AA",
        "Flat 3, Rose Court, 14 - 16 Mill Ln, Bath": "ROSE COURT|FLAT 3|14-16|MILL LANE|||BATH||",
        "2 Rose Court 14 Mill Lane Bath": "2 ROSE COURT||14|MILL LANE|||BATH||",
        "Rose Cottage, St Mary's Rd, Hove, East Sussex": "ROSE COTTAGE|||ST MARY'S ROAD|||HOVE|EAST SUSSEX|",
        "The Farm Shop 12 High St, Ely, Cambs": "THE FARM SHOP||12|HIGH STREET|||ELY|CAMBRIDGESHIRE|",
        "Ground Floor Flat, 1 The Green, Ely": "|GROUND FLOOR FLAT|1|THE GREEN|||ELY||",
        "21, King's Road SW3 4RP, London, England": "||21|KING'S ROAD|||LONDON||SW3 4RP",
        "PO Box 9, Leeds LS1 1AA": "||||PO BOX 9||LEEDS||LS1 1AA",
    },
    "AU": {
        "2/18 Hinkler Rd Glen Waverley Victoria 3150": "|UNIT 2|18|HINKLER ROAD|||GLEN WAVERLEY|VIC|3150",
        "Shop 4/10 King Pde, Manly 2095 NSW": "|SHOP 4|10|KING PARADE|||MANLY|NSW|2095",
        "L3, 1 George St, Sydney, New South Wales, Australia": "|LEVEL 3|1|GEORGE STREET|||SYDNEY|NSW|",
        "5 Bay Tce Perth Western Australia": "||5|BAY TERRACE|||PERTH|WA|",
        "GPO Box 1234 Darwin NT 801": "||||GPO BOX 1234||DARWIN|NT|0801",
    },
}
COMPARED = ["name", "unit", "number", "street", "box", "locality", "city", "state", "postcode"]

# The reference's rows are numbered from 1. Each address has its result, and the row that enriches it.
CORRECT, GOOD, PARTIAL = "Verified correct", "Good match", "Good premise partial"
TENTATIVE, UNMATCHED = ("Tentative match", None), ("Unmatched", None)
REFERENCES = {
    "US": [
        "10 North Main Street, Troy, NY 12180",
        "10 South Main Street, Troy, NY 12180",
        "20 Mill Road, Troy, NY 12180",
        "22 Hill Road, Troy, NY 12180",
        "30 West 18th Street, Troy, NY 12180",
        "40 Lakeview Drive Apt 1, Troy, NY 12180",
        "40 Lakeview Drive Apt 2, Troy, NY 12180",
        "50 Elm Street, Troy, NY 12180",
        "50 Elm Street, Troy, MI 48083",
        "60 Saint John Place, Mount Vernon, NY 10550",
        "70 Ninth Avenue, Essex, VT 05452",
        "PO Box 80, Troy, NY 12181",
        "20 MILL RD, TROY, NY 12180",
        "90 Birch Drive, Hartford, CT 06101",
    ],
    "GB": [
        "Rose Cottage, Mill Lane, Boxford, Sudbury, CO10 5NZ",
        "Ivy Cottage, Mill Lane, Boxford, Sudbury, CO10 5NZ",
        "Flat 1, 5 High Street, Sudbury, CO10 2AA",
        "11A High Street, Sudbury, CO10 2AA",
        "Boots, 20-22 High Street, Sudbury, CO10 2AA",
        "Costa, 20-22 High Street, Sudbury, CO10 2AA",
        "Aston House, 30 High Street, Sudbury, CO10 2AA",
        "1 High Street, Long Melford, Sudbury, CO10 9AA",
    ],
}
VERDICTS = {
    "US": {
        "10 n. main st troy ny 12180-1234": (CORRECT, 1),
        "10 Main St, Troy, NY 12180": TENTATIVE,
        "10 Sorth Main St, Troy, NY 12180": UNMATCHED,
        "10 E Main St, Troy, NY 12180": UNMATCHED,
        "20 Mill Rd, Troy, NY 12180": (CORRECT, 3),
        "20 Mlil Raod, Tory, NY 12180": (GOOD, 3),
        "20 Mill, Troy, NY": (GOOD, 3),
        "20 Mil Rd, Troy, NY 12189": (GOOD, 3),
        "20 Hill Rd, Troy, NY 12180": TENTATIVE,
        "20 Mill Pond Rd, Troy, NY 12180": TENTATIVE,
        "20 Mill Rd N, Troy, NY 12180": TENTATIVE,
        "20 Mill Rd, Troy, NY 10001": TENTATIVE,
        "20 Mill Rd, Troy, OH": TENTATIVE,
        "20 Mill Rd, Albany, NY": UNMATCHED,
        "20 Mill Rd": UNMATCHED,
        "20A Mill Rd, Troy, NY 12180": UNMATCHED,
        "20 Mill Rd Apt 3, Troy, NY 12180": (PARTIAL, 3),
        "30 W 18 St, Troy, NY 12180": (GOOD, 5),
        "30 W 19th St, Troy, NY 12180": UNMATCHED,
        "40 Lake View Dr #02, Troy, NY 12180": (GOOD, 7),
        "40 Lakeview Dr Aprtment 2, Troy, NY 12180": (GOOD, 7),
        "40 Lakeview Dr, Troy, NY 12180": (PARTIAL, None),
        "40 Lakeview Dr Floor 2, Troy, NY 12180": (PARTIAL, None),
        "50 Elm St, Troy": TENTATIVE,
        "50 Elm St, Troy, Michigan": (GOOD, 9),
        "50 Elk St, Troy, NY 12180": UNMATCHED,
        "Ann Lee, 60 St. John Pl, Mt Vernon NY 10550": (CORRECT, 10),
        "70 9th Ave, Essex, VT 5452": (CORRECT, 11),
        "P.O. Box 80, Troy NY 12181": (CORRECT, 12),
        "PO Box 81, Troy NY 12181": UNMATCHED,
        "90 Birch Ct Hartford CT 06101": TENTATIVE,
        "n/a": UNMATCHED,
        "1 " * 5000: UNMATCHED,
    },
    "GB": {
        "rose cottage mill ln boxford sudbury co105nz": (CORRECT, 1),
        "Rose Cotage, Mill Lane, Sudbury, Suffolk, C010 5NZ": (GOOD, 1),
        "Mill Lane, Boxford, Sudbury, CO10 5NZ": UNMATCHED,
        "Oak Cottage, Mill Lane, Boxford, Sudbury, CO10 5NZ": UNMATCHED,
        "Apartment 1, 5 High St, Sudbury": (GOOD, 3),
        "Flat 2, 5 High St, CO10 2AA": (PARTIAL, None),
        "11 High Street, Sudbury, CO10 2AA": UNMATCHED,
        "Costa 20-22 High St Sudbury CO10 2AA": (CORRECT, 6),
        "20-22 High Street, Sudbury, CO10 2AA": (PARTIAL, None),
        "Greggs, 20-22 High Street, Sudbury, CO10 2AA": (PARTIAL, None),
        "Aston House, High Street, Sudbury, CO10 2AA": (GOOD, 7),
        "1 High St, Long Melford, Sudbury": (GOOD, 8),
        "1 High St, Sudbury, CO10 9AA": (GOOD, 8),
        "1 High St, Sudbury": TENTATIVE,
        "1 High St, Lavenham, Sudbury": TENTATIVE,
        "1 High St, Lavenham, Sudbury, CO10 9AB": TENTATIVE,
    },
}


def parts(text, country, case="upper"):
    return dict(zip(PARTS, spell(parse(text, country), country, case).split("\x1f"), strict=True))


@pytest.mark.parametrize(("country", "text"), [(country, text) for country in PARSED for text in PARSED[country]])
def test_parsing(country, text):
    found = parts(text, country)
    assert "|".join(found[name] for name in COMPARED) == PARSED[country][text]
    assert parts(found["full"], country) == found


def table(texts):
    out = io.StringIO()
    csv.writer(out).writerows([("row", "text"), *enumerate(texts, 1)])
    return {"text": out.getvalue(), "delimiter": ",", "skip_rows": 0}


def verdicts(folder, country, texts, engine="duckdb"):
    steps = write_sources(folder, {"in": table(texts), "known": table(REFERENCES[country])})
    steps["it"] = {"type": "validate_addresses", "input": "in", "columns": "text", "country": country}
    steps["it"] |= {"reference": "known", "reference_columns": "text", "enrich": "row"}
    rows = csv.DictReader(io.StringIO(run_steps(folder, steps, ["it"], engine)[1]["it"], newline=""))
    return [(row["address_result"], int(row["address_row"] or 0) or None) for row in rows]


@pytest.mark.parametrize("country", VERDICTS)
def test_verdicts(country, folder, engine):
    expected = VERDICTS[country]
    assert dict(zip(expected, verdicts(folder, country, expected, engine), strict=True)) == expected


def jumbles(count):
    dice = random.Random(1)
    words = [word for texts in PARSED.values() for text in texts for word in text.split()]
    words += [*",,,,,#&-/.'\n²٣", "Floor", "Unit", "Box", "Saint", "No", "U", "Route", "é", "\x1f"]
    return [" ".join(dice.choices(words, k=dice.randrange(9))) for _ in range(count)]


@pytest.mark.parametrize("country", PARSED)
def test_any_text_parses_and_keeps_its_numbers(country):
    for text in jumbles(4000):
        text = text.replace("\x1f", " ")
        full = parts(text, country, "title")["full"]
        numbers = re.findall("[0-9]+", text)
        assert [number for number in numbers if number not in full.replace("-", "").replace(" ", "")] == [], text


@pytest.mark.parametrize("country", REFERENCES)
def test_jumbled_words_match_nothing(country, folder):
    assert {row for _, row in verdicts(folder, country, jumbles(2000))} == {None}
