# /// script
# requires-python = ">=3.11"
# dependencies = ["phonenumbers"]
# ///
"""The phones job as a loop over the phonenumbers library. Arguments: DATA_DIR OUT_DIR."""

import csv
import sys

import phonenumbers

data, out = sys.argv[1:]
with open(f"{data}/customers.csv", newline="") as source, open(f"{out}/phones.csv", "w", newline="") as target:
    writer = csv.writer(target)
    writer.writerow(["customer_id", "phone_valid", "phone_country", "phone_type"])
    for row in csv.DictReader(source):
        try:
            number = phonenumbers.parse(row["phone"], "US")
        except phonenumbers.NumberParseException:
            writer.writerow([row["customer_id"], "false" if row["phone"] else "", "", ""])
            continue
        valid = str(phonenumbers.is_valid_number(number)).lower()
        writer.writerow(
            [row["customer_id"], valid, phonenumbers.region_code_for_number(number), phonenumbers.number_type(number)]
        )
