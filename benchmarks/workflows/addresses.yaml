version: 1
name: Verify the customers' addresses against the same file
parameters:
  data: .
  out: out
steps:
  customers:
    type: source
    file: ${data}/customers.csv
  checked:
    type: validate_addresses
    input: customers
    columns: [street, city, postcode]
    country: US
    reference: customers
    reference_columns: {lines: street, city: city, postcode: postcode}
  addresses:
    type: export
    input: checked
    file: ${out}/addresses.csv
    overwrite: true
