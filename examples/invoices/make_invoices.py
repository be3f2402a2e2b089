"""Fills inbox/ with what three made-up suppliers send in a night, with everyday faults. Argument: the night, 1 or 2."""

import datetime as dt
import json
import random
import sys
from decimal import Decimal
from pathlib import Path

import xlwt

INVOICES = 20  # of each supplier, in each night
# By supplier and invoice: the values that were sent in place of the right ones.
MISTAKES = {
    ("nordlicht", 3): {"net": "1O0,00"},
    ("nordlicht", 8): {"order": "PO-999"},
    ("harbor", 5): {"total": Decimal("12.00")},
    ("mistral", 7): {"currency": "EURO"},
    ("mistral", 26): {"issued": None},
}
REISSUED = 2  # each supplier sends this invoice again in the second night, for another amount


def invoice(supplier: str, number: int, night: int) -> dict:
    dice = random.Random(f"{supplier} {number} {night}")
    net = Decimal(100) if number == 3 else Decimal(dice.randint(5_000, 400_000)).scaleb(-2)
    tax = round(net / 5, 2)
    row = {
        "number": f"{number:05}",
        "order": f"PO-{dice.randint(100, 149)}",
        "issued": dt.date(2024, 3, night + 3),
        "currency": "USD" if supplier == "harbor" else "EUR",
        "net": net,
        "tax": tax,
        "total": net + tax,
    }
    return row | MISTAKES.get((supplier, number), {})


def nordlicht(rows: list[dict], path: Path) -> None:
    """As a German spreadsheet saves it."""

    def spelled(value: object) -> str:
        if isinstance(value, Decimal):
            return f"{value:,.2f}".translate(str.maketrans(",.", ".,"))
        return f"{value:%d.%m.%Y}" if isinstance(value, dt.date) else str(value)

    lines = ["Nordlicht Bürobedarf: Rechnungen", "", "Rechnung;Bestellung;Datum;Währung;Netto;MwSt;Brutto"]
    lines += [";".join(map(spelled, row.values())) for row in rows]
    path.with_suffix(".csv").write_text("\n".join([*lines, ""]), encoding="cp1252", newline="\r\n")


def harbor(rows: list[dict], path: Path) -> None:
    book = xlwt.Workbook()
    sheet, day = book.add_sheet("Invoices"), xlwt.easyxf(num_format_str="MM/DD/YYYY")
    headings = ["Invoice #", "PO", "Date", "Currency", "Net", "Tax", "Total"]
    for y, cells in enumerate([headings, *(row.values() for row in rows)]):
        for x, cell in enumerate(cells):
            sheet.write(y, x, cell, *([day] if isinstance(cell, dt.date) else []))
    book.save(path.with_suffix(".xls"))


def mistral(rows: list[dict], path: Path) -> None:
    path.with_suffix(".json").write_text(json.dumps({"invoices": rows}, default=str, indent=1))


if __name__ == "__main__":
    night = int(sys.argv[1]) if sys.argv[1:] else 1
    numbers = [*range(INVOICES * (night - 1) + 1, INVOICES * night + 1), *([REISSUED] if night == 2 else [])]
    for write in (nordlicht, harbor, mistral):
        (folder := Path(__file__).parent / "inbox" / write.__name__).mkdir(parents=True, exist_ok=True)
        write([invoice(write.__name__, number, night) for number in numbers], folder / f"2024-03-{night + 3:02}")
