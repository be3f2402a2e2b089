"""The example of nightly invoices, as its README goes through it."""

import runpy
import shutil
from decimal import Decimal
from pathlib import Path

import sqlalchemy as sa
from databases import only_on

import siftwell


@only_on("postgresql")
def test_two_nights(database, monkeypatch):
    made = shutil.ignore_patterns("inbox", "refused.csv")
    example = Path(__file__).parents[2] / "examples/invoices"
    shutil.copytree(example, folder := siftwell.Space().import_folder(), ignore=made, dirs_exist_ok=True)
    database.run((folder / "tables.sql").read_text())
    url = sa.make_url(database.url)
    siftwell.System("accounts").create(
        "postgresql", host=url.host, port=url.port, database=url.database, user="siftwell"
    )

    def night(number):
        monkeypatch.setattr("sys.argv", ["", str(number)])
        script = runpy.run_path(str(folder / "make_invoices.py"), run_name="__main__")
        siftwell.run(folder / "nightly.yaml")
        return script["invoice"]

    night(1)
    assert len(database.rows("invoices")) == 56 and "PO-999" in (folder / "refused.csv").read_text()
    review = siftwell.ReviewSet("invoices")
    typo, _, currency = review.rows()
    review.edit(typo, {"net": "100.00"})
    review.edit(currency, {"currency": "EUR"})
    review.approve({"problems": False})
    siftwell.run(folder / "approved.yaml")
    assert len(database.rows("invoices")) == 58

    invoice = night(2)
    sent = {
        (supplier, number): invoice(supplier, number, 2 if number == 2 or number > 20 else 1)
        for supplier in ("nordlicht", "harbor", "mistral")
        for number in range(1, 41)
    }
    sent["nordlicht", 3]["net"], sent["mistral", 7]["currency"] = Decimal(100), "EUR"
    del sent["nordlicht", 8], sent["harbor", 5], sent["mistral", 26]
    assert set(database.rows("invoices")) == {(supplier, *row.values()) for (supplier, _), row in sent.items()}
    assert [row.cells["number"] for row in review.rows(statuses=["new"])] == ["00005", "00026"]
