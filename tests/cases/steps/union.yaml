by heading:
  given: &shops
    north: |
      id,name,price
      2,pen,1.10
      1,ink,4
    south: |
      Name,id,zip
      cap,9,04101
  step: {inputs: [north, south], aliases: {south: South shop}}
  gives: |
    id,name,price,zip,DATA_SOURCE
    2,pen,1.10,,north
    1,ink,4,,north
    9,cap,,04101,South shop
in the order of the inputs, each in its own:
  given: {a: "n\n3\n1\n2\n", b: "n\n9\n8\n"}
  step: {inputs: [b, down, a, b], source_column: from}
  more: {down: {type: sort, input: a, by: n desc}}
  gives: "n,from\n9,b\n8,b\n3,down\n2,down\n1,down\n3,a\n1,a\n2,a\n9,b\n8,b\n"
one input, and one without rows:
  given: {a: "n\n1\n", b: "n,m\n"}
  step: {inputs: a, source_column: true}
  more: {both: {type: union, inputs: [b, a]}}
  gives: {it: "n,DATA_SOURCE\n1,a\n", both: "n,m\n1,\n"}
headings that could mean two columns stay apart:
  given: {a: "id,ID\n1,2\n", b: "Id,ID \n3,4\n"}
  step: {inputs: [a, b]}
  gives: "id,ID,Id,ID \n1,2,,\n,,3,4\n"
each file is read by its own spelling:
  given: &spellings
    de: "day;price\n25.04.2019;1.234,50\n03.04.2019;2,5\n"
    us: "day,price\n04/26/2019,\"1,000.5\"\n03/04/2019,10.10\n"
  step: {inputs: [de, us]}
  more: {sorted: {type: sort, input: it, by: price}, total: {type: group, input: it, aggregates: {sum: sum(price), first: min(day)}}}
  gives:
    it: "day,price\n2019-04-25,1234.50\n2019-04-03,2.5\n2019-04-26,1000.5\n2019-03-04,10.10\n"
    sorted: "day,price\n2019-04-03,2.5\n2019-03-04,10.10\n2019-04-26,1000.5\n2019-04-25,1234.50\n"
    total: "sum,first\n2247.60,2019-03-04\n"
one file does not settle the doubt about another:
  given: {a: "n,x\n\"1,234\",a\n", b: "n,x\n1.5,b\n"}
  step: {inputs: [a, b]}
  more: {total: {type: group, input: it, aggregates: {sum: sum(n)}}}
  ports: [total]
  error: ["a.csv, line 2", "'1,234' in column 'n' may have a decimal mark or a thousands mark"]
nor about its dates:
  given: {a: "d,x\n03/04/2019,a\n", b: "d,x\nn/a,b\n04/25/2019,b\n"}
  step: {inputs: [a, b]}
  more: {read: {type: transform, input: it, set: {d: try_date(d)}}}
  ports: [read]
  error: "'03/04/2019' in column 'd' leaves open whether the day or the month comes first"
a stray word stays as written, and the other values are read by their locale:
  given: {a: {text: "d,x\nn/a,a\n03/04/2019,a\n", locale: en-GB}, b: {text: "d,x\n03/04/2019,b\n", locale: en-US}}
  step: {inputs: [a, b]}
  more: {read: {type: transform, input: it, set: {d: try_date(d)}}}
  gives: {it: "d,x\nn/a,a\n2019-04-03,a\n2019-03-04,b\n", read: "d,x\n,a\n2019-04-03,a\n2019-03-04,b\n"}
decimal commas beside points are not taken for bad values:
  given: {a: "n;x\nn/a;a\n1,5;a\n", b: "n,x\n2.5,b\n3.5,b\n"}
  step: {inputs: [a, b]}
  more: {read: {type: transform, input: it, set: {n: try_number(n)}}}
  gives: {read: "n,x\n,a\n1.5,a\n2.5,b\n3.5,b\n"}
nor are grouped thousands beside a typing mistake taken for decimals:
  given: {a: {text: "n;x\n1O0;a\n1.234;a\n2.000,50;a\n", locale: de-DE}, b: {text: "n,x\n2.5,b\n", types: {n: text}}}
  step: {inputs: [a, b]}
  more: {read: {type: transform, input: it, set: {n: try_number(n)}}}
  gives: {it: "n,x\n1O0,a\n1234,a\n2000.50,a\n2.5,b\n", read: "n,x\n,a\n1234.00,a\n2000.50,a\n2.50,b\n"}
types of one family widen, and others become text:
  given:
    a: {text: "n,d,x,zip\n1,2020-01-02,5,4101\n", types: {n: integer, d: date, x: integer, zip: integer}}
    b: {text: "n,d,x,zip\n2.50,2020-01-03 10:00:00,true,04101\n", types: {n: decimal, d: datetime, x: boolean}}
  step: {inputs: [a, b]}
  gives: "n,d,x,zip\n1.00,2020-01-02 00:00:00,5,4101\n2.50,2020-01-03 10:00:00,true,04101\n"
a whole number is not rounded to a float:
  given: {a: {text: "n\n5\n9007199254740993\n", types: {n: integer}}, b: {text: "n\n0.5\n", types: {n: float}}}
  step: {inputs: [a, b]}
  error: "'9007199254740993' in column 'n' has too many digits"
the two sides of a split are one column again:
  given: "d,n\n03/04/2019,1\n25/04/2019,2\n"
  step: {inputs: [parts.failing, parts.passing]}
  more: {parts: {type: split, input: in, where: n = 1}}
  gives: "d,n\n2019-04-25,2\n2019-04-03,1\n"
first and last follow the inputs:
  given: {a: "k,v\nx,1\nx,2\n", b: "k,v\nx,3\ny,4\n"}
  step: {inputs: [b, a]}
  more: {ends: {type: group, input: it, by: k, aggregates: {first: first(v), last: last(v)}}}
  gives: {ends: "k,first,last\nx,3,2\ny,4,4\n"}
strict:
  given: {a: "x,y\n1,2\n", b: "y,x\n3,4\n"}
  step: {inputs: [a, b], columns: strict}
  gives: "x,y\n1,2\n4,3\n"
strict, with another heading:
  given: *shops
  step: {inputs: [north, south], columns: strict}
  error: "'south' lacks the column 'price', which 'north' has"
strict, with another type:
  given: {a: "x\n1\n", b: {text: "x\n1\n", types: {x: integer}}, c: {text: "x\n1\n", types: {x: text}}}
  step: {inputs: [a, b, c], columns: strict}
  error: "The column 'x' is integer in 'b' and text in 'c'"
the source column is taken:
  given: "data_source\nx\n"
  step: {inputs: [in], source_column: true}
  error: "There already is a column 'DATA_SOURCE'"
an alias of no input:
  given: *shops
  step: {inputs: [north, south], aliases: {soutj: S}}
  error: "Did you mean 'south'?"
