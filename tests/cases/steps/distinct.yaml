equal rows:
  given: &visits |
    name,city
    Cy,York
    Ann,
    Cy,York
    Ann,Bath
    Ann,
    Bob,Hull
  gives:
    it: |
      name,city
      Cy,York
      Ann,
      Ann,Bath
      Bob,Hull
    it.duplicates: |
      name,city
      Cy,York
      Ann,
the first of each key:
  given: *visits
  step: {by: name}
  gives: "name,city\nCy,York\nAnn,\nBob,Hull\n"
the last of each key:
  given: "k,v\na,1\nb,2\na,3\n"
  step: {by: k, keep: last}
  gives: {it: "k,v\nb,2\na,3\n", it.duplicates: "k,v\na,1\n"}
none of the equal rows:
  given: *visits
  step: {keep: none}
  gives: {it: "name,city\nAnn,Bath\nBob,Hull\n", it.duplicates: "name,city\nCy,York\nAnn,\nCy,York\nAnn,\n"}
values are as written:
  given: "v\n1.1\n1.10\n01\n1\n1.1\n"
  gives: "v\n1.1\n1.10\n01\n1\n"
one date in two spellings:
  given: "d\n25/04/2019\n2019-04-25\n"
  gives: "d\n2019-04-25\n"
first goes by the input's order:
  given: "k,v\na,1\nb,2\na,3\n"
  step: {input: down, by: k}
  more: {down: {type: sort, input: in, by: v desc}}
  gives: "k,v\na,3\nb,2\n"
an unknown column:
  given: *visits
  step: {by: [nam]}
  error: "Did you mean 'name'?"
