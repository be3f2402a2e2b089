types, names and order:
  given: |
    id,note,member,seen,born
    007,x,Ja,1700000000,31.01.1980
    12,y,nein,0,01.02.1990
  step:
    columns:
      id: integer
      member: {type: boolean, truthy: ja, falsy: nein}
      seen: {type: datetime, unit: seconds, alias: last_seen}
      born: {type: date, format: "%d.%m.%Y"}
    drop: note
    order: born
  gives: |
    born,id,member,last_seen
    1980-01-31,7,true,2023-11-14 22:13:20
    1990-02-01,12,false,1970-01-01 00:00:00
other columns stay as written, and two can swap their names:
  given: "a,b,c\n1.10,04101,x\n"
  step: {columns: {a: {alias: b}, b: {alias: a}}, keep: [a, b]}
  gives: "a,b\n04101,1.10\n"
numbers:
  given: {text: "a,b,c,d\n2.0,1.5,0.1,true\n,,,false\n", types: {d: boolean}}
  step: {columns: {a: integer, b: "decimal(6,3)", c: float, d: integer}}
  gives: "a,b,c,d\n2,1.500,0.1,1\n,,,0\n"
a number is not rounded:
  given: "a\n1\n2.6\n"
  step: {columns: {a: integer}}
  error: ["in.csv, line 3", "'2.6' in column 'a' does not fit the type integer"]
bad values can be missing:
  given: "a,b,c\n1,yes,2020-01-02\n2.6,maybe,soon\n"
  step:
    columns:
      a: {type: integer, bad_values: missing}
      b: {type: boolean, truthy: yes, falsy: no, bad_values: missing}
      c: {type: date, bad_values: missing}
  gives: "a,b,c\n1,true,2020-01-02\n,,\n"
text sorts as text:
  given: "a\n9\n10\n"
  step: {columns: {a: text}}
  more: {sorted: {type: sort, input: it, by: a}}
  gives: {sorted: "a\n10\n9\n"}
the usual booleans:
  given: {text: "a,b\nY,1\nfalse,0\n", types: {b: integer}}
  step: {columns: {a: boolean, b: boolean}}
  gives: "a,b\ntrue,true\nfalse,false\n"
one list is enough:
  given: "a,b\n X ,0\n2,-1\n,\nz,7\n"
  step: {columns: {a: {type: boolean, truthy: [x, 2]}, b: {type: boolean, falsy: [0, -1]}}}
  gives: "a,b\ntrue,false\ntrue,false\n,\nfalse,true\n"
neither truthy nor falsy:
  given: "a\non\nhalf\n"
  step: {columns: {a: {type: boolean, truthy: "on", falsy: "off"}}}
  error: ["in.csv, line 3", "'half' in column 'a' is neither truthy nor falsy"]
both truthy and falsy:
  given: "a\nx\n"
  step: {columns: {a: {type: boolean, truthy: x, falsy: X}}}
  error: "'x' is both truthy and falsy"
each unit:
  given: {text: "d,s,ms,us,ns,f\n-1,1.5,1700000000123,1,1700000000000001000,1700000000.25\n", types: {f: float}}
  step:
    columns:
      d: {type: date, unit: days}
      s: {type: datetime, unit: seconds}
      ms: {type: datetime, unit: milliseconds}
      us: {type: datetime, unit: microseconds}
      ns: {type: datetime, unit: nanoseconds}
      f: {type: datetime, unit: seconds}
  more: {shown: {type: transform, input: it, each: {columns: [s, ms, us, ns, f], formula: "format_date(value, '%Y %H:%M:%S.%f')"}}}
  gives:
    shown: "d,s,ms,us,ns,f\n1969-12-31,1970 00:00:01.500000,2023 22:13:20.123000,1970 00:00:00.000001,2023 22:13:20.000001,2023 22:13:20.250000\n"
milliseconds that are taken for seconds:
  given: "t\n1700000000123\n"
  step: {columns: {t: {type: datetime, unit: seconds}}}
  error: "'1700000000123' in column 't' is not a number of seconds since 1970 that a datetime can hold"
dates as counts:
  given: "a,b,c\n2023-11-14 22:13:20,1970-01-03,1970-01-01 00:00:01.5\n"
  step: {columns: {a: {type: integer, unit: seconds}, b: {type: integer, unit: days}, c: {type: float, unit: seconds}}}
  gives: "a,b,c\n1700000000,2,1.5\n"
a number needs a unit or a format:
  given: {text: "t\n20240131\n", types: {t: integer}}
  step: {columns: {t: date}}
  error: "Set `unit`"
date formats both ways:
  given: {text: "a,b,c,d\n20240131,1944-08-01,03/04/2019 5:30 PM,2020-01-02 10:30:00\n", types: {a: integer, d: datetime}}
  step:
    columns:
      a: {type: date, format: "%Y%m%d"}
      b: {type: text, format: "%d %B %Y"}
      c: {type: datetime, format: "%m/%d/%Y %I:%M %p"}
      d: time
  gives: "a,b,c,d\n2024-01-31,01 August 1944,2019-03-04 17:30:00,10:30:00\n"
a date in another format:
  given: "a\n2024-01-31\n"
  step: {columns: {a: {type: date, format: "%d.%m.%Y"}}}
  error: "'2024-01-31' in column 'a' is not a date like %d.%m.%Y"
a setting of another type:
  given: "a\n1\n"
  step: {columns: {a: {type: integer, truthy: 1}}}
  error: "`truthy` and `falsy` go with the type boolean"
an alias that is taken:
  given: "a,b\n1,2\n"
  step: {columns: {a: {alias: b}}}
  error: "Two columns would be named 'b'"
a truthy number is true in any of its spellings:
  given: "a\n1.0\n0.0\n1\n01\n"
  step: {columns: {a: {type: boolean, truthy: 1}}}
  gives: "a\ntrue\nfalse\ntrue\nfalse\n"
