the rate of each discount code:
  given: &discounts
    customers: |
      name,discount_code
      Cy,M
      Ann,H
      Bob,X
      Di,
      Ed,M
    discounts: |
      code,rate
      H,0.20
      M,0.10
      L,0.05
  step:
    input: customers
    lookups:
      discount_rate:
        table: discounts
        keys: {left: discount_code, right: code}
        column: rate
        default: NO MATCH
  gives: |
    name,discount_code,discount_rate
    Cy,M,0.10
    Ann,H,0.20
    Bob,X,NO MATCH
    Di,,NO MATCH
    Ed,M,0.10
each way to take values:
  given: &orders
    in: "id\n2\n3\n1\n"
    orders: "id,amount\n1,10\n2,\n1,9.5\n2,4\n1,10\n,7\n"
  step:
    lookups:
      first: {table: orders, keys: id, column: amount, take: first}
      last: {table: orders, keys: id, column: amount, take: last}
      all: {table: orders, keys: id, column: amount, take: all, separator: "|"}
      rows: {table: orders, keys: id, take: count}
      values: {table: orders, keys: id, column: amount, take: count}
      sum: {table: orders, keys: id, column: amount, take: sum}
      min: {table: orders, keys: id, column: amount, take: min}
      max: {table: orders, keys: id, column: amount, take: max}
      has: {table: orders, keys: id, take: exists}
      lacks: {table: orders, keys: id, take: not_exists}
  gives: |
    id,first,last,all,rows,values,sum,min,max,has,lacks
    2,,4,4,2,1,4.0,4.0,4.0,true,false
    3,,,,0,0,,,,false,true
    1,10,10,10|9.5|10,3,3,29.5,9.5,10.0,true,false
each value once:
  given: *orders
  step:
    lookups:
      all: {table: orders, keys: id, column: amount, take: all, separator: "|", distinct: true}
      count: {table: orders, keys: id, column: amount, take: count, distinct: true}
      sum: {table: orders, keys: id, column: amount, take: sum, distinct: true}
      average: {table: orders, keys: id, column: amount, take: average, distinct: true}
  gives: "id,all,count,sum,average\n2,4,1,4.0,4.0\n3,,0,,\n1,10|9.5,2,19.5,9.75\n"
all values as a list:
  given: {in: "k\na\nb\n", t: "k,v\na,y\na,x\n"}
  step: {lookups: {v: {table: t, keys: k, column: v, take: all}}}
  gives: "k,v\na,\"[\"\"y\"\",\"\"x\"\"]\"\nb,\n"
only one answer:
  given: &answers {in: "k\na\nz\n", t: "k,v\na,1\nb,2\na,1\nb,3\nc,4\nc,\n"}
  step: {lookups: {v: {table: t, keys: k, column: v, take: only}}}
  gives: "k,v\na,1\nz,\n"
two answers stop the run unless it says which to take:
  given: *answers
  step: {input: t, lookups: {w: {table: t, keys: k, column: v}}}
  error: "has different values in column 'v' of 't'"
a missing answer is one too:
  given: {in: "k\nc\n", t: "k,v\nc,4\nc,\n"}
  step: {lookups: {v: {table: t, keys: k, column: v, take: only}}}
  error: "The key 'c' has different values"
the default is only for rows that match nothing:
  given: *orders
  step:
    lookups:
      first: {table: orders, keys: id, column: amount, take: first, default: 0}
      sum: {table: orders, keys: id, column: amount, take: sum, default: 0}
      count: {table: orders, keys: id, take: count, default: none}
  more: {by_first: {type: sort, input: it, by: first desc}, by_count: {type: sort, input: it, by: count desc}}
  gives:
    by_first: "id,first,sum,count\n1,10,29.5,3\n3,0,0.0,none\n2,,4.0,2\n"
    by_count: "id,first,sum,count\n3,0,0.0,none\n1,10,29.5,3\n2,,4.0,2\n"
a date as the default:
  given: {in: "k\na\nb\n", t: {text: "k,d\na,2020-01-02\n", types: {d: date}}}
  step: {lookups: {d: {table: t, keys: k, column: d, default: "1900-01-01"}}}
  more: {later: {type: transform, input: it, set: {d: d + 1}}}
  gives: {later: "k,d\na,2020-01-03\nb,1900-01-02\n"}
several tables and conditions, and the input itself:
  given:
    in: "id,boss,site,floor\n1,,York,1\n2,1,York,2\n3,2,Bath,1\n"
    rooms: "site,level,room\nYork,2,04101\nBath,1,1.10\nBath,2,x\n"
  step:
    lookups:
      room: {table: rooms, keys: [site, {left: floor, right: level}], column: room}
      boss_site: {table: in, keys: {left: boss, right: id}, column: site}
      neighbours: {table: in, keys: site, take: count}
  gives: "id,boss,site,floor,room,boss_site,neighbours\n1,,York,1,,,2\n2,1,York,2,04101,York,2\n3,2,Bath,1,1.10,York,1\n"
the ways to match:
  given: {in: "k\n1\n01\nAb\n", t: "k,v\n1,x\naB,y\n1.0,z\n"}
  step:
    lookups:
      exact: {table: t, keys: k, column: v, take: last}
      any_type: {table: t, keys: k, column: v, take: last, match: ignore_datatype}
      any_case: {table: t, keys: k, column: v, take: last, match: case_insensitive}
  gives: "k,exact,any_type,any_case\n1,x,z,x\n01,,z,\nAb,,,y\n"
each file has its own spelling, also with a stray word:
  given: {in: "day,x\nn/a,a\n04/25/2019,b\n", t: "day;rate\n25.04.2019;1,50\n"}
  step: {lookups: {rate: {table: t, keys: day, column: rate}}}
  gives: "day,x,rate\nn/a,a,\n04/25/2019,b,1.50\n"
a code does not match a number, any more than its text:
  given: {in: "k\n01\n", t: {text: "k,v\n1,x\n", types: {k: integer}}}
  step: {lookups: {v: {table: t, keys: k, column: v}}}
  error: ["'01' in column 'k' is a code", ignore_datatype]
a key with two readings:
  given: {in: "day\n03/04/2019\n", t: "day,v\n03/04/2019,1\n25/04/2019,2\n"}
  step: {lookups: {v: {table: t, keys: day, column: v}}}
  error: "Set `locale` on the source"
first goes by the table's order, and rows keep theirs:
  given: *orders
  step: {input: sorted, lookups: {v: {table: down, keys: id, column: amount, take: last}}}
  more: {sorted: {type: sort, input: in, by: id}, down: {type: sort, input: orders, by: amount desc}}
  gives: "id,v\n1,9.5\n2,\n3,\n"
a table without rows:
  given: {in: "k\na\n", t: "k,v\n"}
  step: {lookups: {v: {table: t, keys: k, column: v, default: "-"}}}
  gives: "k,v\na,-\n"
a word among the numbers to sum:
  given: {in: "k\na\n", t: "k,v\na,1\na,n/a\n"}
  step: {lookups: {v: {table: t, keys: k, column: v, take: sum}}}
  error: ["t.csv, line 3", "'n/a' in column 'v' is not a number"]
a name that is taken:
  given: *orders
  step: {lookups: {id: {table: orders, keys: id, take: exists}}}
  error: "There already is a column 'id'"
no column to take:
  given: *orders
  step: {lookups: {v: {table: orders, keys: id}}}
  error: "The setting `column` is missing"
a list or a boolean is one answer:
  given: {in: "k\na\n", t: "k,v\na,x y\na,x y\n"}
  step: {lookups: {words: {table: made, keys: k, column: words}, long: {table: made, keys: k, column: long}}}
  more: {made: {type: transform, input: t, add: {words: "split(v, ' ')", long: length(v) > 2}}}
  gives: "k,words,long\na,\"[\"\"x\"\",\"\"y\"\"]\",true\n"
