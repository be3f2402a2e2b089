version: 1
name: Customer quality
parameters:
  out: out
steps:
  customers:
    # The title, semicolons, character set, decimal commas and day-first dates are all detected.
    type: source
    file: customers.csv
    null_markers: [n/a]
  tidy:
    type: transform
    input: customers
    set:
      Name: trim(Name)
      Email: lower(Email)
      Country: upper(Country)
  checked:
    type: validate
    input: tidy
    rules:
      - {name: id is unique, group: identity, unique: Customer ID}
      - {name: born after 1910, group: identity, check: Born > date '1910-01-01'}
      - {name: email has its shape, group: contact, check: 'matches(Email, ''^[^@ ]+@[^@ ]+\.[a-z]+$'')'}
      - {name: postcode has five digits, group: contact, check: length(Postcode) = 5}
      - {name: country is served, group: contact, check: "Country in ('DE', 'FR', 'ES')"}
      - {name: balance is not negative, group: money, check: Balance >= 0}
    groups:
      - {name: identity, pass_threshold: 99%, fail_threshold: 97%}
      - {name: contact, pass_threshold: 99%, fail_threshold: 90%}
      - {name: money, pass_threshold: 95%}
  by_country:
    type: group
    input: checked.passing
    by: [Country]
    aggregates:
      Customers: count(*)
      Balance: sum(Balance)
  write_clean: {type: export, input: checked.passing, file: "${out}/clean.csv", overwrite: true}
  write_failing: {type: export, input: checked.failing, file: "${out}/failing.csv", overwrite: true}
  write_totals: {type: export, input: by_country, file: "${out}/by_country.csv", overwrite: true}
