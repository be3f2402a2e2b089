# The jobs of steps.py: each step's settings, and the ports that are written.
add_column:
  step: {input: orders, columns: {currency: USD, batch: {value: 7, position: 1}}}
branch:
  step: {input: orders}
  ports: [first, second]
columns_to_rows:
  step: {input: orders, keep: order_id, columns: [quantity, unit_price, status]}
compare:
  step: {left: orders, right: revised, keys: order_id}
  ports: [added, removed, changed]
convert:
  step:
    input: orders
    columns:
      order_id: {alias: id}
      ordered_at: {type: text, format: "%d.%m.%Y"}
      quantity: integer
      unit_price: decimal(18,2)
      status: {type: boolean, truthy: cancelled, alias: cancelled}
    keep: [id, ordered_at, quantity, unit_price, cancelled]
distinct:
  step: {input: orders, by: customer_id}
filter:
  step: {input: orders, where: status <> 'cancelled' and quantity > 2}
group:
  step:
    input: orders
    by: sku
    aggregates: {orders: count(*), revenue: sum(quantity * unit_price), latest: max(ordered_at)}
join:
  step: {left: orders, right: customers, keys: customer_id}
lookup:
  step:
    input: orders
    lookups:
      rate: {table: discounts, keys: {left: discount_code, right: code}, column: rate, take: first, default: NO MATCH}
rows_to_columns:
  step: {input: orders, by: customer_id, names_from: status, values_from: quantity, aggregate: sum}
sample:
  step: {input: orders, random: true, limit: 10000, seed: 1}
sort:
  step: {input: orders, by: [status, unit_price desc]}
splice:
  step: {left: orders, right: customers}
split:
  step: {input: orders, where: unit_price >= 100}
  ports: [passing, failing]
transform:
  step: {input: orders, set: {status: upper(status), total: quantity * unit_price, year: year(ordered_at)}}
union:
  step: {inputs: [orders, revised], source_column: true}
validate:
  step:
    input: orders
    rules:
      - {name: id_unique, check: is_unique(order_id)}
      - {name: sku_shape, check: "matches(sku, '^SKU-[0-9]{5}$')"}
      - {name: few, check: quantity between 1 and 8}
      - {name: status_known, check: "status in ('shipped', 'cancelled', 'returned')"}
  ports: [failing]
