# What interfaces.py times besides the steps of steps.yaml, in the same form. `more` holds steps that come before.
chart:
  step: {input: orders, x: status, y: unit_price}
find_duplicates:
  step: {input: people, id: customer_id}
harmonize:
  step: {input: orders, by: customer_id, rank: {newest: ordered_at}}
label:
  step: {input: orders, indicators: [quantity, unit_price], rules: sizes}
map_to_target:
  step: {input: orders, dataset: orders}
one_id:
  step: {inputs: [people], country: US}
profile:
  step: {input: people}
script:
  step: {inputs: [orders], code: "return INPUT_DATA[0].query('quantity > 2')"}
segment:
  step: {input: labelled, person: customer_id, segments: {Keen: [many, dear], Modest: {none: [many, dear]}}}
  more: {labelled: {type: label, input: orders, indicators: [quantity, unit_price], rules: sizes}}
sql:
  step: {inputs: [orders], query: "select sku, sum(quantity * unit_price) as revenue from orders group by sku"}
validate_emails:
  step: {input: people, column: email}
validate_phones:
  step: {input: people, column: phone, country: US}
