inner:
  given: &tables
    people: |
      id,name
      3,Cy
      1,Ann
      2,Bob
      ,Nobody
    orders: |
      id,item
      1,pen
      4,cap
      3,ink
      1,pad
      ,lost
  step: {left: people, right: orders, keys: [id]}
  gives: |
    id,name,item
    3,Cy,ink
    1,Ann,pen
    1,Ann,pad
left:
  given: *tables
  step: {left: people, right: orders, keys: id, how: left}
  gives: "id,name,item\n3,Cy,ink\n1,Ann,pen\n1,Ann,pad\n2,Bob,\n,Nobody,\n"
right:
  given: *tables
  step: {left: people, right: orders, keys: id, how: right}
  gives: "id,name,item\n3,Cy,ink\n1,Ann,pen\n1,Ann,pad\n4,,cap\n,,lost\n"
full:
  given: *tables
  step: {left: people, right: orders, keys: id, how: full}
  gives: "id,name,item\n3,Cy,ink\n1,Ann,pen\n1,Ann,pad\n2,Bob,\n,Nobody,\n4,,cap\n,,lost\n"
left only:
  given: *tables
  step: {left: people, right: orders, keys: id, how: left_only}
  gives: "id,name\n2,Bob\n,Nobody\n"
right only:
  given: *tables
  step: {left: people, right: orders, keys: id, how: right_only}
  gives: "id,item\n4,cap\n,lost\n"
full without the intersection:
  given: *tables
  step: {left: people, right: orders, keys: id, how: full_without_intersection}
  gives: "id,name,item\n2,Bob,\n,Nobody,\n4,,cap\n,,lost\n"
singletons:
  given: *tables
  step: {left: people, right: orders, keys: id, right_keep: singletons}
  gives: "id,name,item\n3,Cy,ink\n1,Ann,pen\n"
duplicates only:
  given: *tables
  step: {left: people, right: orders, keys: id, right_keep: duplicates}
  gives: "id,name,item\n1,Ann,pen\n1,Ann,pad\n"
cross, with itself:
  given: "a\nx\ny\n"
  step: {left: in, right: in, how: cross}
  gives: "a,a_right\nx,x\nx,y\ny,x\ny,y\n"
several keys, other names and prefixes:
  given: {l: "a,b,v\n1,x,L\n1,y,M\n", r: "c,b,v\n1,y,R\n"}
  step: {left: l, right: r, keys: [{left: a, right: c}, b], left_prefix: l_, right_prefix: r_}
  gives: "l_a,b,l_v,r_c,r_v\n1,y,M,1,R\n"
exact keys are as written:
  given: &spellings {l: "k,a\n1,p\n01,q\n1.0,r\nAb,s\n", r: "k,b\n1,x\naB,y\n"}
  step: {left: l, right: r, keys: k}
  gives: "k,a,b\n1,p,x\n"
ignoring the datatype:
  given: *spellings
  step: {left: l, right: r, keys: k, match: ignore_datatype}
  gives: "k,a,k_right,b\n1,p,1,x\n01,q,1,x\n1.0,r,1,x\n"
ignoring case:
  given: *spellings
  step: {left: l, right: r, keys: k, match: case_insensitive}
  gives: "k,a,k_right,b\n1,p,1,x\nAb,s,aB,y\n"
dates match in any spelling:
  given: {l: "d,a\n25/04/2019,p\n", r: "d,b\n2019-04-25,x\n"}
  step: {left: l, right: r, keys: d}
  gives: "d,a,b\n2019-04-25,p,x\n"
keys of different types:
  given: {l: {text: "k,a\n1,p\n", types: {k: integer}}, r: {text: "k,b\n1,x\n", types: {k: text}}}
  step: {left: l, right: r, keys: k}
  error: "Set `match: ignore_datatype`"
a failing branch stops everything after the join:
  given: {l: "k,a\n1,p\n", r: "k,b\n1,2\n2,x\n"}
  step: {left: l, right: doubled, keys: k}
  more: {doubled: {type: transform, input: r, set: {b: b * 2}}}
  error: "'x' in column 'b' is not a number"
a stray word does not keep the other keys from matching:
  given: {l: "d,a\nn/a,p\n25/04/2019,q\n", r: "d,b\n25/04/2019,x\n26/04/2019,y\n"}
  step: {left: l, right: r, keys: d, how: left}
  gives: "d,a,b\nn/a,p,\n25/04/2019,q,x\n"
