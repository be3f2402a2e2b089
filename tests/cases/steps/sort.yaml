numbers sort as numbers, and missing goes last:
  given: |
    item,price
    pen,9
    ink,
    pad,10
    cap,9
  step: {by: [price desc]}
  gives: |
    item,price
    pad,10
    pen,9
    cap,9
    ink,
several keys:
  given: "g,d\nb,01/02/2024\na,13/01/2024\nb,31/01/2024\nB,01/01/2024\n"
  step: {by: [g, d]}
  gives: "g,d\nB,2024-01-01\na,2024-01-13\nb,2024-01-31\nb,2024-02-01\n"
a second sort keeps the order of the first among ties:
  given: "a,b\n1,y\n2,x\n3,y\n"
  step: {by: a desc}
  more: {again: {type: sort, input: it, by: b}}
  gives: {again: "a,b\n2,x\n3,y\n1,y\n"}
values keep their spelling:
  given: "a,b\n1.10,x\n1.1,y\n1,z\n"
  step: {by: a}
  gives: "a,b\n1,z\n1.10,x\n1.1,y\n"
a stray word stops it:
  given: "a,b\n10,x\n9,y\nn/a,z\n"
  step: {by: a}
  error: ["'n/a'", line 4]
also when it comes first:
  given: "a,b\nn/a,z\n10,x\n9,y\n"
  step: {by: a}
  error: ["'n/a'", line 2]
declared text sorts as text:
  given: {text: "a,b\n9,y\n10,x\nn/a,z\n", types: {a: text}}
  step: {by: a}
  gives: "a,b\n10,x\n9,y\nn/a,z\n"
stray words can go last instead:
  given: "a,b\nn/a,z\n10,x\n,w\n9,y\nask,v\n"
  step: {by: a, non_numeric: last}
  gives: "a,b\n9,y\n10,x\nask,v\nn/a,z\n,w\n"
sums too long for a short key:
  given: "g,a\nx,1.5\ny,99999999999999999.5\nz,-99999999999999999.5\nw,0.5\n"
  step: {by: g}
  more:
    sums: {type: group, input: it, by: g, aggregates: {total: sum(a)}}
    again: {type: sort, input: sums, by: total desc}
  gives: {again: "g,total\ny,99999999999999999.5\nx,1.5\nw,0.5\nz,-99999999999999999.5\n"}
groups by their key, where one number has two spellings:
  given: "id\n10\n9\n 9\n-1\n10\n"
  step: {by: id}
  more:
    counts: {type: group, input: it, by: id, aggregates: {n: count(*)}}
    again: {type: sort, input: counts, by: id desc}
  gives: {again: "id,n\n10,2\n 9,1\n9,1\n-1,1\n"}
amounts with a plus sort by size, and keep it:
  given: "a\n+12\n-3\n+5\n"
  step: {by: a}
  gives: "a\n-3\n+5\n+12\n"
a date that does not fit the locale says so:
  given: {text: "a\n2019-04-25\n2019-04-26\n03/04/2019\n", locale: en-CA}
  step: {by: a}
  error: ["'03/04/2019' in column 'a' is not a date with the year first"]
