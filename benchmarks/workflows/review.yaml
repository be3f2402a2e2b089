version: 1
name: Send customers to review
parameters:
  file: customers.csv
steps:
  customers:
    type: source
    file: ${file}
  checked:
    type: validate
    input: customers
    rules:
      - name: id_present
        check: customer_id is not null
      - name: id_unique
        check: is_unique(customer_id)
      - name: first_name_present
        check: first_name is not null
      - name: last_name_present
        check: last_name is not null
      - name: email_shape
        check: matches(email, '^[^@ ]+@[^@ ]+\.[A-Za-z]+$')
      - name: postcode_shape
        check: matches(postcode, '^[0-9]{5}$')
      - name: country_known
        check: country in ('US', 'GB', 'AU')
      - name: segment_known
        check: segment in ('retail', 'small business', 'enterprise')
      - name: born_in_range
        check: birth_date between date '1910-01-01' and date '2020-01-01'
      - name: balance_not_negative
        check: balance >= 0
  send:
    type: send_to_review
    input: checked.all
    review_set: customers
    key: customer_id
    batch_by: country
