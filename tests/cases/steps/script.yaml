returns a frame:
  given: |
    shop,amount
    north,1.50
    south,2.00
    north,4.25
  step:
    inputs: [in]
    code: |
      orders = INPUT_DATA[0]
      print("Got", len(orders), "orders")
      return orders.groupby("shop")[["amount"]].sum()
  gives: |
    shop,amount
    north,5.75
    south,2.00
  notes: Got 3 orders
columns that differ only in case:
  given: "k,v\na,1\nA,2\n"
  more: {wide: {type: rows_to_columns, input: in, names_from: k, values_from: v}}
  step: {inputs: wide, code: "INPUT_DATA[0]"}
  gives: "a,A\n1,2\n"
