version: 1
name: Check e-mail addresses
parameters:
  data: .
  out: out
steps:
  customers:
    type: source
    file: ${data}/customers.csv
  checked:
    type: validate_emails
    input: customers
    column: email
  emails:
    type: export
    input: checked
    file: ${out}/emails.csv
    overwrite: true
