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
