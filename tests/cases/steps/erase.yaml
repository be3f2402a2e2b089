people from every table with their key:
  given: "id\n2\n"
  datasets:
    customers: "id,name\n1,Ann\n2,Bob\n3,Cy\n"
    orders: "customer,item\n2,pen\n3,ink\n2,pad\n"
  step: {key: id, also_named: customer}
  holds:
    customers: "id,name\n1,Ann\n3,Cy\n"
    orders: "customer,item\n3,ink\n"
  notes: Receipt 1
nobody:
  given: "id,note\n,none\n"
  datasets: {customers: "id,name\n1,Ann\n"}
  step: {key: id}
  holds: {customers: "id,name\n1,Ann\n"}
  notes: There is nobody to erase.
a column that no table has:
  given: "idd\n1\n"
  datasets: {customers: "id,name\n1,Ann\n"}
  step: {key: idd}
  error: "Did you mean 'id'?"
