constants:
  given: &people |
    id,name
    1,Ann
    2,Bob
  step:
    columns:
      country: GB
      fee: {value: 1.5, type: "decimal(5,2)", after: id}
      since: {value: "2024-01-31", type: date, position: 1}
  gives: |
    since,id,fee,name,country
    2024-01-31,1,1.50,Ann,GB
    2024-01-31,2,1.50,Bob,GB
each type:
  given: "id\n1\n"
  step:
    columns:
      zip: "04101"
      price: 1.10
      ok: true
      nothing: ~
      count: {type: integer, before: zip}
      ratio: {value: 1, type: float}
      whole: {value: 2.0, type: integer}
      exact: {value: 3, type: decimal}
      at: {value: "2024-01-31", type: datetime}
      clock: {value: "17:30", type: time}
      word: {value: 1.10, type: text}
  gives: "id,count,zip,price,ok,nothing,ratio,whole,exact,at,clock,word\n1,,04101,1.10,true,,1.0,2,3,2024-01-31 00:00:00,17:30:00,1.10\n"
a parameter is a value:
  given: *people
  parameters: {batch: 7, note: "it's ${x}"}
  step: {columns: {batch: "${batch}", note: "${note}"}}
  more: {next: {type: transform, input: it, set: {batch: batch + 1}}}
  gives: {next: "id,name,batch,note\n1,Ann,8,it's ${x}\n2,Bob,8,it's ${x}\n"}
a value is not rounded:
  given: *people
  step: {columns: {a: {value: 2.6, type: integer}, b: {value: 123, type: "decimal(3,1)"}, c: {value: "2024-01-31 10:00", type: date}}}
  error: ["'2.6' does not fit the type integer", "'123' does not fit the type decimal(3,1)", "does not fit the type date"]
a value of another type:
  given: *people
  step: {columns: {a: {value: soon, type: date}}}
  error: "'soon' is not a date"
a name that is taken:
  given: *people
  step: {columns: {Name: x}}
  error: "There already is a column 'name'"
a position that there is not:
  given: *people
  step: {columns: {a: {value: 1, position: 4}}}
  error: "`position` is from 1 to 3"
