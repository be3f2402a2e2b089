two versions of a price list:
  given: &prices
    old: |
      sku,name,price
      A,pen,1.10
      B,ink,4.00
      C,pad,2.50
      D,cap,9.00
    new: |
      sku,name,price
      E,mug,6.00
      C,notepad,2.75
      A,pen,1.11
      B,,4.00
  step: {left: old, right: new, keys: sku, tolerances: {price: 0.01}}
  gives:
    it.added: "sku,name,price\nE,mug,6.00\n"
    it.removed: "sku,name,price\nD,cap,9.00\n"
    it.changed: |
      sku,name,price,changed_columns
      C,notepad,2.75,"name, price"
      B,,4.00,name
    it.unchanged: "sku,name,price\nA,pen,1.11\n"
    it.cells: |
      sku,column,before,after
      C,name,pad,notepad
      C,price,2.50,2.75
      B,name,ink,
    it.summary: |
      change,column,count
      rows added,,1
      rows removed,,1
      rows changed,,2
      rows unchanged,,1
      cells changed,name,2
      cells changed,price,1
  notes: "1 row added, 1 removed, 2 changed and 1 unchanged."
a table is the same as itself, missing keys too:
  given: "a,b,v\n1,,x\n,,\n1,2,y\n"
  step: {left: in, right: in, keys: [a, b]}
  gives: {it.unchanged: "a,b,v\n1,,x\n,,\n1,2,y\n", it.added: "a,b,v\n", it.cells: "a,b,column,before,after\n"}
a number is the same with more zeros, but a code or a word is as written:
  given: {l: "k,v\n1,1.1\n2,04101\n3,a\n4,5\n5,9007199254740993\n", r: "k,v\n1,1.10\n2,4101\n3,A\n4,5.0\n5,9007199254740992\n"}
  step: {left: l, right: r, keys: k}
  gives: {it.cells: "k,column,before,after\n2,v,04101,4101\n3,v,a,A\n5,v,9007199254740993,9007199254740992\n"}
declared text is as written:
  given: {l: {text: "k,v\n1,1.1\n2,04101\n3,a\n", types: {v: text}}, r: "k,v\n1,1.10\n2,4101\n3,A\n"}
  step: {left: l, right: r, keys: k}
  gives: {it.cells: "k,column,before,after\n1,v,1.1,1.10\n2,v,04101,4101\n3,v,a,A\n"}
each file has its own spelling:
  given: {l: "day;price\n25.04.2019;1.234,50\n26.04.2019;2,5\n", r: "day,price\n04/25/2019,1234.50\n04/26/2019,2.6\n"}
  step: {left: l, right: r, keys: day}
  gives: {it.cells: "day,column,before,after\n2019-04-26,price,2.5,2.6\n"}
one stray word is one change:
  given: {l: "k,d\n1,25/04/2019\n2,26/04/2019\n3,03/04/2019\n", r: "k,d\n1,n/a\n2,26/04/2019\n3,03/04/2019\n"}
  step: {left: l, right: r, keys: k}
  gives: {it.cells: "k,column,before,after\n1,d,2019-04-25,n/a\n"}
a typed column is compared by value:
  given:
    l: {text: "k,v,n\n1,10.50,1\n2,4101,2\n3,1,3\n", types: {v: decimal, n: integer}}
    r: {text: "k,v,n\n1,10.5,1.0\n2,04101,2.0\n3,n/a,3.5\n", types: {n: decimal}}
  step: {left: l, right: r, keys: k}
  gives: {it.cells: "k,column,before,after\n2,v,4101.00,04101\n3,v,1.00,n/a\n3,n,3,3.5\n"}
tolerances:
  given:
    l: "k,a,r,t\n1,10.5,-200,2020-01-01 10:00:00\n2,n/a,100,2020-01-01 10:00:00\n3,1,0,2020-01-01\n"
    r: "k,a,r,t\n1,10.50,-202,2020-01-01T10:01:00\n2,n/a,101.5,2020-01-01 09:58:59\n3,,0.5,2020-01-01 00:00:00\n"
  step: {left: l, right: r, keys: k, tolerances: {a: 0, r: {relative: 0.01, absolute: 0.5}, t: {seconds: 60}}}
  gives: {it.cells: "k,column,before,after\n2,r,100,101.5\n2,t,2020-01-01 10:00:00,2020-01-01 09:58:59\n3,a,1,\n"}
columns that one side lacks, or that are ignored:
  given: {l: "id,Name,gone,stamp\n1,x,a,1\n", r: "key,name,new,stamp\n1,y,b,2\n"}
  step: {left: l, right: r, keys: {left: id, right: key}, ignore: stamp}
  gives:
    it.summary: "change,column,count\nrows added,,0\nrows removed,,0\nrows changed,,1\nrows unchanged,,0\ncells changed,name,1\ncolumn added,new,\ncolumn removed,gone,\n"
  notes: "Not compared, since only one table has them: 'new', 'gone'."
only some columns:
  given: *prices
  step: {left: old, right: new, keys: sku, columns: price}
  gives: {it.changed: "sku,name,price,changed_columns\nC,notepad,2.75,price\nA,pen,1.11,price\n"}
nothing but keys, matched loosely:
  given: {l: "k\nb\nAb\na\n", r: "k\naB\nc\n"}
  step: {left: l, right: r, keys: k, match: case_insensitive}
  gives: {it.removed: "k\nb\na\n", it.changed: "k,changed_columns\n", it.cells: "k,column,before,after\n"}
a repeated key:
  given: &repeats {l: "k,v\n1,a\n2,b\n2,c\n", r: "k,v\n2,b\n2,x\n2,y\n"}
  step: {left: l, right: r, keys: k}
  error: ["The key '2' is on several rows of", "`repeated_keys: in_order`"]
repeated keys in order:
  given: *repeats
  step: {left: l, right: r, keys: k, repeated_keys: in_order}
  gives: {it.added: "k,v\n2,y\n", it.removed: "k,v\n1,a\n", it.cells: "k,column,before,after\n2,v,c,x\n"}
a tolerance for a key:
  given: *prices
  step: {left: old, right: new, keys: sku, tolerances: {sku: 1}}
  error: "The column 'sku' is not compared"
