side by side:
  given:
    people: |
      id,name
      3,Cy
      1,Ann
      2,Bob
    seats: |
      id,price
      07,1.10
      08,1.1
  step: {left: people, right: seats}
  gives: |
    id,name,id_2,price
    3,Cy,07,1.10
    1,Ann,08,1.1
    2,Bob,,
a shorter left side, after a filter:
  given: "n\n1\n2\n3\n"
  step: {left: late, right: in}
  more: {late: {type: filter, input: in, where: n > 1}}
  gives: "n,n_2\n2,1\n3,2\n,3\n"
in the order of each input:
  given: "n\n2\n10\n1\n"
  step: {left: in, right: sorted}
  more: {sorted: {type: sort, input: in, by: n}, second: {type: sample, input: it, start: 2, limit: 1}}
  gives: {it: "n,n_2\n2,1\n10,2\n1,10\n", second: "n,n_2\n10,2\n"}
a total beside the rows, and nothing beside them:
  given: {in: "n\n1\n2\n", none: "a,b\n"}
  step: {left: in, right: total}
  more: {total: {type: group, input: in, aggregates: {sum: sum(n)}}, empty: {type: splice, left: none, right: in}}
  gives: {it: "n,sum\n1,3\n2,\n", empty: "a,b,n\n,,1\n,,2\n"}
rows count also if only one side's columns are used:
  given: {a: "x\n1\n", b: "y\n1\n2\n"}
  step: {left: a, right: b}
  more: {counted: {type: group, input: it, aggregates: {rows: count(*), last: last(x)}}}
  gives: {counted: "rows,last\n2,\n"}
