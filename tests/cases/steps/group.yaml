sums up by key, in the order of the keys:
  given: |
    shop,qty,price
    10,2,1.50
    9,1,2.00
    10,1,0.25
    ,5,1.00
  step:
    by: [shop]
    aggregates: {orders: count(*), revenue: sum(qty * price)}
  gives: |
    shop,orders,revenue
    9,1,2.00
    10,2,3.25
    ,1,5.00
without aggregates gives the different keys:
  given: "a,b\n1.10,x\n1.1,x\n1.10,x\n"
  step: {by: [a, b]}
  gives: "a,b\n1.1,x\n1.10,x\n"
without keys gives one row, even for no rows:
  given: "a,b\n"
  step: {aggregates: {n: count(*), total: sum(a)}}
  gives: "n,total\n0,\n"
one aggregate over many columns:
  given: "k,a,b\nx,1,2\nx,3,4\n"
  step: {by: k, each: {columns: "*", formula: sum(value), prefix: sum_}}
  gives: "k,sum_a,sum_b\nx,4,6\n"
order-bound aggregates follow a sort:
  given: "k,v\nx,1\nx,3\ny,5\nx,2\n"
  step: {input: sorted, by: k, aggregates: {top: first(v), all: string_agg(v), middle: median(v), usual: mode(v)}}
  more: {sorted: {type: sort, input: in, by: v desc}}
  gives: "k,top,all,middle,usual\nx,3,\"3, 2, 1\",2.0,3\ny,5,5,5.0,5\n"
skips and counts what is no number:
  given: "k,v\nx,1\nx,n/a\ny,none\n"
  step: {by: k, non_numeric: skip, aggregates: {total: sum(v), most: max(v)}}
  gives: "k,total,most\nx,1,1\ny,0,0\n"
  notes: Skipped 2 non-numeric values
stops at what is no number:
  given: "k,v\nx,1\nx,n/a\n"
  step: {by: k, aggregates: {total: sum(v)}}
  error: ["'n/a' in column 'v'", line 3]
a bad value in a row that joins nothing is not met:
  given:
    in: "k,v\n1,1\n1,2\n1,3\n2,oops\n1,4\n"
    names: "k,name\n1,one\n"
  step: {input: joined, by: name, aggregates: {total: sum(v)}}
  more: {joined: {type: join, left: in, right: names, keys: k}}
  gives: "name,total\none,10\n"
a join that multiplies rows multiplies the totals:
  given:
    in: "k,v\n1,1\n1,2\n1,3\n1,4\n1,5\n1,6\n1,7\n"
    names: "k,name\n1,one\n1,one\n"
  step: {input: joined, by: name, aggregates: {total: sum(v), n: count(*), mean: mean(v)}}
  more: {joined: {type: join, left: in, right: names, keys: k}}
  gives: "name,total,n,mean\none,56,14,4.0\n"
a bare column is refused:
  given: "k,v\nx,1\n"
  step: {by: k, aggregates: {v: v}}
  error: has many values in a group
grouped by the key of a join:
  given:
    in: &lines "k,v\n10,1\n9,2\n10,3\n9,4\n7,5\n,6\n10,7\n9,8\n10,9\n9,10\n10,11\n9,12\n10,13\n"
    names: "k,name\n10,ten\n9,nine\n,none\n,none\n"
  step: &by_key {input: joined, by: [k, name], aggregates: {n: count(*), total: sum(v), most: max(v)}}
  more: &joined {joined: {type: join, left: in, right: names, keys: k}}
  gives: "k,name,n,total,most\n9,nine,5,36,12\n10,ten,6,44,13\n"
grouped by a key that the other side repeats:
  given: {in: *lines, names: "k,name\n10,ten\n9,nine\n9,nine\n10,X\n"}
  step: *by_key
  more: *joined
  gives: "k,name,n,total,most\n9,nine,10,72,12\n10,X,6,44,13\n10,ten,6,44,13\n"
