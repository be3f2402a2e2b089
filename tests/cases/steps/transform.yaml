computes, renames and drops:
  given: |
    id,name,price,note
    1, ann ,2.50,x
  step:
    set: {name: upper(trim(name))}
    add: {double: price * 2}
    rename: {id: customer}
    drop: [note]
  gives: |
    customer,name,price,double
    1,ANN,2.50,5.00
a formula sees those before it:
  given: "a,z\n1,0\n"
  step: {set: {a: a + 1, b: a * 10}}
  gives: "a,z,b\n2,0,20\n"
one formula over many columns:
  given: "a,b,c\nx,y,z\n"
  step: {each: [{columns: [a, b], formula: upper(value)}, {columns: "*", formula: length(value), suffix: _n}]}
  gives: "a,b,c,a_n,b_n,c_n\nX,Y,z,1,1,1\n"
keeps and orders:
  given: "a,b,c\n1,2,3\n"
  step: {keep: [a, c], order: [c]}
  gives: "c,a\n3,1\n"
swaps names:
  given: "a,b\n1,2\n"
  step: {rename: {a: b, b: a}}
  gives: "b,a\n1,2\n"
add does not replace:
  given: "a,b\n1,2\n"
  step: {add: {A: "1"}}
  error: There already is a column 'a'
a rename does not replace:
  given: "a,b\n1,2\n"
  step: {rename: {a: b}}
  error: Two columns would be named 'b'
reports every unknown column:
  given: "first_name,age\nx,2\n"
  step: {set: {a: upper(firstname), b: agee + 1}}
  error: ["Did you mean 'first_name'?", "Did you mean 'age'?"]
