field:
  - {formula: "field({city: a, size: 2}, 'city')", a: [Oslo, ~], gives: [Oslo, ~]}
  - {formula: "{'a''b.c': {N: [a]}}['a''b.c'].n[1]", a: [x], gives: [x]}
  - {formula: "{n: 1, t: a}", a: [x], gives: ['{"n":1,"t":"x"}']}
  - {formula: "{t: number(trim(a))}.t", a: [1.5], gives: [1.5]}
  - {formula: "{a}", a: [x], error: Write a record like}
  - {formula: "{city: a}.citty", a: [x], error: "Did you mean 'city'?"}
  - {formula: "{n: 1, N: 2}", error: a name of its own}
  - {formula: a.b, a: [x], error: [A record is needed, json_value()]}
  - {formula: unit.price, error: Put a name with a dot in double quotes}
json_value:
  - {formula: "json_value(a, 'lines[0].sku')", a: ['{"lines": [{"sku": "007"}]}', "{}", ~], gives: ["007", ~, ~]}
  - {formula: "json_value(a, '$.n')", a: ['{"n": [1, 2]}', '{"n": null}'], gives: ["[1,2]", ~]}
  - formula: json_value(a, 'n')
    a: ['{"n": 1.10}', '{"n": -123456789012345.678901}', '{"n": 1e3}', '{"a\"1": 2, "n": [0.10, {"b2": "c 3.0\\"}, 4]}', '{"n": "1.50 \"x\""}']
    gives: ["1.10", "-123456789012345.678901", "1e3", '[0.10,{"b2":"c 3.0\\"},4]', '1.50 "x"']
  - {formula: "json_value(a, 'n')", a: ["{}", "{n"], error: [line 3, is not JSON]}
  - {formula: "json_value(a, '$[*]')", a: ["[]"], error: is not a path}
