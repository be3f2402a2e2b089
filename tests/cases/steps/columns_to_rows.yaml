quarters:
  given: &quarters |
    shop,q1,q2
    York,1.10,7
    Bath,,12.5
  step: {columns: [q1, q2], names_to: quarter, values_to: sold}
  gives: |
    shop,quarter,sold
    York,q1,1.10
    York,q2,7
    Bath,q1,
    Bath,q2,12.5
all but some, without the missing values:
  given: *quarters
  step: {keep: shop, skip_missing: true}
  more: {sorted: {type: sort, input: it, by: value desc}}
  gives:
    it: "shop,attribute,value\nYork,q1,1.10\nYork,q2,7\nBath,q2,12.5\n"
    sorted: "shop,attribute,value\nBath,q2,12.5\nYork,q2,7\nYork,q1,1.10\n"
columns of different kinds and spellings:
  given: {text: "zip;day;n;ok\n04101;25.04.2019;1,50;true\n", types: {ok: boolean}}
  step: {columns: [ok, zip, day, n]}
  gives: "attribute,value\nok,true\nzip,04101\nday,2019-04-25\nn,1.50\n"
typed columns widen:
  given: {text: "a,b\n1,2.5\n", types: {a: integer, b: decimal}}
  step: {columns: [a, b]}
  gives: "attribute,value\na,1.0\nb,2.5\n"
in the input's order:
  given: *quarters
  step: {input: sorted, columns: [q2], keep: [shop]}
  more: {sorted: {type: sort, input: in, by: shop}, rows: {type: group, input: it, aggregates: {n: count(*)}}}
  gives: {it: "shop,attribute,value\nBath,q2,12.5\nYork,q2,7\n", rows: "n\n2\n"}
and back again:
  given: *quarters
  step: {keep: shop}
  more: {back: {type: rows_to_columns, input: it, names_from: attribute, values_from: value}}
  gives: {back: *quarters}
a name that is taken:
  given: *quarters
  step: {columns: q1, values_to: shop}
  error: "There already is a column 'shop'. Set another `values_to`."
nothing to turn:
  given: "a\n1\n"
  step: {keep: a}
  error: "No column is left to turn into rows"
