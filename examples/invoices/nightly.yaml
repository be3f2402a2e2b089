name: Supplier invoices
steps:
  # Each supplier has a folder, a format and headings of its own.
  nordlicht_files: {type: source, file: inbox/nordlicht/*.csv, locale: de-DE, lineage: file}
  nordlicht:
    type: transform
    input: nordlicht_files
    rename:
      Rechnung: number
      Bestellung: purchase_order
      Datum: issued
      Währung: currency
      Netto: net
      MwSt: tax
      Brutto: total
  harbor_files: {type: source, file: inbox/harbor/*.xls, lineage: file}
  harbor:
    type: transform
    input: harbor_files
    rename: {"Invoice #": number, PO: purchase_order, Date: issued}
  mistral_files: {type: source, file: inbox/mistral/*.json, lineage: file}
  mistral: {type: transform, input: mistral_files, rename: {order: purchase_order}}
  received: {type: union, inputs: [nordlicht, harbor, mistral], source_column: supplier}
  # An invoice that is sent again replaces the earlier one.
  latest: {type: distinct, input: received, by: [supplier, number], keep: last}

  corrected: {type: apply_corrections, input: latest, review_set: invoices}
  checked:
    type: validate
    input: corrected
    rules:
      - {name: has a number and a date, check: number is not null and issued is not null}
      - {name: has its amounts, check: net is not null and tax is not null and total is not null}
      - {name: adds up, check: net + tax = total, description: Net and tax add up to the total.}
      - {name: known currency, check: "currency in ('EUR', 'USD')"}
  review: {type: send_to_review, input: checked.failing, review_set: invoices, key: [supplier, number]}
  deliver:
    type: export
    input: checked.passing
    system: accounts
    table: invoices
    mode: insert_or_update
    extra_columns: drop
  # What the table refuses, such as an invoice for an order that it does not know, is tried again every night.
  refused: {type: export, input: deliver.rejected, file: refused.csv, overwrite: true}
