by name, and by hand:
  datasets: {customers: "id,first_name,joined,city\n1,Ann,2024-01-31,Oslo\n"}
  given: "First Name,Customer,Joined,Remark\nBo,2,25/04/2024,late\n"
  step: {dataset: customers, map: {id: Customer}}
  gives: "id,first_name,joined,city\n2,Bo,2024-04-25,\n"
  notes: ["Nothing is mapped to: 'city'", "Left behind: 'Remark'"]
the result fits the dataset:
  datasets: {d: "a,b,c,e\n1,1.5,2024-01-31,2.5\n"}
  given: "B,A\n1.10,2\n1.1,3\n"
  step: {dataset: d}
  more: {keep: {type: snapshot, input: it, dataset: d}}
  holds: {d: "a,b,c,e\n1,1.5,2024-01-31,2.5\n2,1.10,,\n3,1.1,,\n"}
left out, left empty and not by name:
  datasets: {d: "id,a,b,c\n1,x,y,z\n"}
  given: "id,a,b,c\n5,p,q,r\n"
  step: {dataset: d, auto: false, leave_out: id, map: {a: c, b: null}}
  gives: "a,b,c\nr,,\n"
two columns with one name are not guessed between:
  datasets: {d: "firstname,x\na,1\n"}
  given: "first name,first_name,x\np,q,1\n"
  step: {dataset: d}
  gives: "firstname,x\n,1\n"
  notes: "Nothing is mapped to: 'firstname'"
a value that does not fit:
  datasets: {d: "n\n1\n"}
  given: "n\n2\n2.5\n"
  step: {dataset: d}
  error: ["line 3", "'2.5' in column 'n' does not fit the type integer"]
an unknown column of the target:
  datasets: {d: "name\nx\n"}
  given: "a\n1\n"
  step: {dataset: d, map: {nme: a}}
  error: Did you mean 'name'?
a leading zero is not lost to a column that happens to hold numbers:
  datasets: {d: "zip\n10001\n"}
  given: "zip\n90210\n04101\n"
  step: {dataset: d}
  error: ["line 3", "'04101' in column 'zip' would lose its start"]
