keeps the rows that pass:
  given: |
    name,age
    Ann,34
    Bob,9
    Cy,
  step: {where: age >= 18}
  gives: |
    name,age
    Ann,34
conditions must all hold:
  given: "name,age\nAnn,34\nAnnie,9\nBob,40\n"
  step:
    conditions:
      - {column: name, operator: contains, value: nn}
      - {column: age, operator: in_range, value: [18, 65]}
  gives: "name,age\nAnn,34\n"
or one of them:
  given: "name,zip\nAnn,04101\nBob,\nCy,9\nDi,77\n"
  step:
    combine: or
    conditions:
      - {column: zip, operator: is_null}
      - {column: zip, operator: matches, value: '^\d{5}$'}
      - {column: name, operator: in, value: [Cy, Ed]}
  gives: "name,zip\nAnn,04101\nBob,\nCy,9\n"
a condition's value is never parsed:
  given: "a,b\nx' or '1'='1,1\nx,2\n"
  step: {conditions: [{column: a, operator: "=", value: "x' or '1'='1"}]}
  gives: "a,b\nx' or '1'='1,1\n"
a parameter is a value:
  parameters: {who: "x' or 'a'='a", least: 2}
  given: "a,n\nx,5\nx' or 'a'='a,5\nx' or 'a'='a,1\n"
  step: {where: "a = ${who} and n >= ${least}"}
  gives: "a,n\nx' or 'a'='a,5\n"
an empty result has its header:
  given: "a,b\n1,2\n"
  step: {where: a > 5}
  gives: "a,b\n"
names ignore case and outer spaces:
  given: "Unit-Price , AGE\n1,2\n3,4\n"
  step: {where: '"unit-price" = 1 and age = 2'}
  gives: "Unit-Price , AGE\n1,2\n"
a word among numbers stops the run:
  given: "a,b\n1,x\nten,y\n"
  step: {where: a > 0}
  error: ["in.csv, line 3", "'ten' in column 'a' is not a number"]
a later step does not meet what was filtered out:
  given: "a,b\n1,x\nten,y\n"
  step: {where: "b = 'x'"}
  more: {double: {type: transform, input: it, set: {a: a * 2}}}
  gives: {double: "a,b\n2,x\n"}
needs a truth value:
  given: "a,b\n1,2\n"
  step: {where: a + 1}
  error: A boolean is needed
a list with a code in it is a list of texts:
  given: "zip\n01234\n1234\n90210\nHU1 1AA\n"
  step: {conditions: [{column: zip, operator: in, value: ["01234", 90210]}]}
  gives: "zip\n01234\n90210\n"
a limit that is far beyond the decimals:
  given: "a\n1.50\n-2.25\n"
  step: {where: a between 0 and 100000000000000000 and a > -3}
  gives: "a\n1.50\n"
the numbers in a list with a text match however many zeros they end in:
  given: "z\n1.0\n2.5\n1\n3.00\nn/a\n01\n10\n"
  step: {where: "z in (1, 2.50, 'n/a')"}
  gives: "z\n1.0\n2.5\n1\nn/a\n"
