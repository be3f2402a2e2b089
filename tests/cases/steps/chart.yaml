bars add up the rows of each label, in the order of the input:
  given: |
    region,sales
    West,10.50
    East,3
    West,2
  step: {x: region, y: sales}
  gives: |
    region,sales
    West,12.50
    East,3.00
without y, rows are counted:
  given: "k,v\nb,1\n,2\nb,3\n"
  step: {x: k, kind: pie}
  gives: "k,rows\nb,2\n,1\n"
a line goes in the order of x:
  given: "week,shop,n\n10,a,1\n9,a,2\n9,b,5\n9,a,4\n"
  step: {kind: line, x: week, y: n, series: shop, aggregate: mean}
  gives: "week,shop,n\n9,a,3.0\n9,b,5.0\n10,a,1.0\n"
bars follow a sort:
  given: {t: "k,n\na,1\nb,3\nc,2\n"}
  more: {ranked: {type: sort, input: t, by: n desc}}
  step: {input: ranked, x: k, y: n}
  gives: "k,n\nb,3\nc,2\na,1\n"
a scatter chart has every row:
  given: "a,b,c\n1,2,x\n1,3,y\n"
  step: {kind: scatter, x: a, y: b}
  gives: "a,b\n1,2\n1,3\n"
a word is not drawn as a number:
  given: "k,n\na,1\nb,many\n"
  step: {x: k, y: n}
  error: "'many' in column 'n' is not a number"
a pie has one series:
  given: "k,a,b\nx,1,2\n"
  step: {kind: pie, x: k, y: [a, b]}
  error: A pie chart has one series
