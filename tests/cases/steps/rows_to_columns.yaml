a pivot table of car sales:
  given: &cars |
    year,dealer,brand,sold
    2023,East,Honda,12
    2023,East,Mazda,7
    2023,West,Honda,5
    2023,West,BMW,3
    2024,East,Mazda,9
    2024,West,Mazda,4
    2024,West,Honda,8
  step: {names_from: brand, values_from: sold, columns: [Honda, Mazda]}
  more:
    per_year: {type: group, input: it, by: year, each: {columns: [Honda, Mazda], formula: sum(value)}}
  gives:
    it: |
      year,dealer,Honda,Mazda
      2023,East,12,7
      2023,West,5,
      2024,East,,9
      2024,West,8,4
    per_year: |
      year,Honda,Mazda
      2023,17,7
      2024,8,13
the names are found, and the values summed:
  given: *cars
  step: {names_from: brand, values_from: sold, by: year, aggregate: sum}
  gives: "year,Honda,Mazda,BMW\n2023,17,7,3\n2024,8,13,\n"
further values get further rows:
  given: *cars
  step: {names_from: brand, values_from: sold, by: year}
  gives: "year,Honda,Mazda,BMW\n2023,12,7,3\n2023,5,,\n2024,8,9,\n2024,,4,\n"
but not those of names that are left out:
  given: "k,name,v\n1,a,1\n1,a,2\n2,b,3\n2,b,4\n"
  step: {names_from: name, values_from: v, columns: a}
  gives: "k,a\n1,1\n1,2\n2,\n"
new names, a prefix and a value that no row has:
  given: *cars
  step: {names_from: brand, values_from: sold, by: [], aggregate: count, columns: {BMW: german, Fiat: italian}, prefix: n_}
  gives: "n_german,n_italian\n1,0\n"
the last value, even if it is missing:
  given: "k,name,v\n1,a,5\n1,b,6\n1,a,\n1,b,7\n"
  step: {names_from: name, values_from: v, aggregate: last}
  gives: "k,a,b\n1,,7\n"
values and keys stay as written, in the order in which they appear:
  given: "k,name,v\n1.10,2024,04101\n1.1,,1.10\n,k,x\n1.10,1999,+1\n"
  step: {names_from: name, values_from: v}
  gives: "k,2024,(missing),k_2,1999\n1.10,04101,,,+1\n1.1,,1.10,,\n,,,x,\n"
numbers as names:
  given: {text: "year,v\n2023,1\n2024,2\n", types: {year: integer}}
  step: {names_from: year, values_from: v, columns: [2024]}
  gives: "2024\n2\n"
in the input's order:
  given: *cars
  step: {input: sorted, names_from: brand, values_from: sold, by: dealer, aggregate: first}
  more: {sorted: {type: sort, input: in, by: sold}}
  gives: "dealer,BMW,Mazda,Honda\nWest,3,4,5\nEast,,7,12\n"
no rows:
  given: "k,name,v\n"
  step: {names_from: name, values_from: v}
  gives: "k\n"
a word among the numbers to sum:
  given: "name,v\na,1\na,n/a\n"
  step: {names_from: name, values_from: v, aggregate: sum}
  error: ["in.csv, line 3", "'n/a' in column 'v' is not a number"]
