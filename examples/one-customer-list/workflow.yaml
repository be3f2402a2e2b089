name: One customer list
parameters:
  day: ${yyyy-MM-dd-1}
steps:
  crm_file: {type: source, file: "in/crm-${day}.csv", locale: en-GB}
  shop_file: {type: source, file: "in/shop-${day}.jsonl"}
  billing_file: {type: source, file: "in/billing-${day}.csv", locale: de-DE}

  # Only the headings have to agree. Spellings of names, dates, phones and addresses can stay as they are.
  crm:
    type: transform
    input: crm_file
    add:
      name: concat_ws(' ', "First Name", "Last Name")
    rename:
      Contact ID: id
      Date of Birth: born
      E-mail: email
      Mobile: phone
      Address: street
      Town: town
      Postcode: postcode
      Last Modified: changed
    drop: [First Name, Last Name]
  shop: {type: transform, input: shop_file, rename: {user: id, city: town, zip: postcode, updated: changed}}
  billing: {type: transform, input: billing_file, rename: {ACCOUNT: id, HOLDER: name, CITY: town}}
  records: {type: union, inputs: [crm, shop, billing], source_column: system}

  # The store keeps the records of earlier days, and each customer's number.
  matched:
    type: find_duplicates
    input: records
    id: id
    source: system
    store: customers
    always_same: [[email, family_name]]
  golden:
    type: harmonize
    input: matched.stored
    rank: {priority: {column: system, order: [crm, shop, billing]}}
    groups:
      address: {columns: [street, town, postcode], rank: {newest: changed}}

  customers:
    type: transform
    input: golden
    rename: {cluster_id: customer}
    keep: [customer, name, born, email, phone, street, town, postcode]
  ids: {type: transform, input: matched.stored, rename: {cluster_id: customer}, keep: [system, id, customer, match_level]}
  write_customers: {type: export, input: customers, file: out/customers.csv, overwrite: true}
  write_ids: {type: export, input: ids, file: out/ids.csv, overwrite: true}
  write_changes: {type: export, input: matched.changes, file: "out/changes-${day}.csv", overwrite: true}
