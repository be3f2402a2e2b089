name: Clean, fingerprint and rank customers
parameters:
  data: data
  out: out
steps:
  customers:
    type: source
    file: ${data}/customers.csv
  computed:
    type: transform
    input: customers
    add:
      place: upper(squish(city))
      dialled: nullif(digits(phone), '')
      street_key: fingerprint(street)
      postcode_format: format_of(postcode)
      domain: lower(after(email, '@'))
      previous: lag(customer_id) over (partition by segment)
    keep: [customer_id, place, dialled, street_key, postcode_format, domain, previous]
  written:
    type: export
    input: computed
    file: ${out}/functions.csv
    overwrite: true
