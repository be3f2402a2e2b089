split:
  - {formula: "split(a, ';')", a: [a;;b, c, ~], gives: ['["a","","b"]', '["c"]', ~]}
  - {formula: "length(split(a, '.'))", a: [a.b.c, ~], gives: [3, ~]}
list_item:
  - {formula: "split(a, ' ')[2]", a: [Ann Lee, Ann, ~], gives: [Lee, ~, ~]}
  - {formula: "[10, 20.5][n] + 1", n: [-1, 1, 0, 99999999999, ~], gives: [21.5, 11.0, ~, ~, ~]}
  - {formula: "[a][0]", a: [x], error: counted from 1}
  - {formula: "a[1]", a: [x], error: [A list is needed, split()]}
list_contains:
  - {formula: "list_contains(split(a, ';'), 'b')", a: [a;b, ab, ~], gives: [true, false, ~]}
  - {formula: "contains([1, null], a)", a: [1.0, 1.5, ~], gives: [true, false, ~]}
list_join:
  - {formula: "list_join([a, b], '/')", a: [x, ~, ~], b: [1.10, y, ~], gives: [x/1.10, y, ""]}
  - {formula: "list_join([1.5, 2])", gives: ["1.5, 2.0"]}
  - {formula: "list_join([])", gives: [""]}
list_sort:
  - {formula: "list_sort(split(a, ';'))", a: [b;a;B, ~], gives: ['["B","a","b"]', ~]}
  - {formula: "list_sort([10, null, 9])", gives: ["[9,10,null]"]}
list_distinct:
  - {formula: "list_distinct([a, 'z', 'a', 'z'])", a: [a, ~], gives: ['["a","z"]', '["z","a"]']}
  - {formula: "list_distinct([[1]])", error: single values}
