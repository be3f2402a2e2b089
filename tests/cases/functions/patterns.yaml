matches:
  - {formula: "matches(a, '^\\d{5}$')", a: [04101, 4101, "04101\n", ~], gives: [true, false, false, ~]}
  - {formula: "matches(a, '(?i)ann')", a: [JoANNa, bob], gives: [true, false]}
  - {formula: "matches(a, '(a)\\1')", a: [aa], error: [is not valid, RE2]}
  - {formula: "matches(a, a)", a: [aa], error: A constant or a parameter is needed}
  - {formula: "matches(a, '^[0-9]{2}/[0-9]{2}/[0-9]{4}$')", a: [25/04/2019, 2019-04-26, ~], gives: [true, false, ~]}
  - {formula: "matches(a, '^2019-')", a: [25/04/2019, 25/04/2020], gives: [true, false]}
regexp_extract:
  - {formula: "regexp_extract(a, '(\\w+)@(\\w+)', 2)", a: [ann@host, none, ~], gives: [host, ~, ~]}
  - {formula: "regexp_extract(a, 'x', 1)", a: [x], error: has no group 1}
regexp_replace:
  - {formula: "regexp_replace(a, '(\\d)-', '\\1$')", a: [1-2-3, ~], gives: [1$2$3, ~]}
regexp_extract_all:
  - {formula: "regexp_extract_all(a, '[0-9]+')", a: [a1b22, none, ~], gives: ['["1","22"]', "[]", ~]}
  - {formula: "regexp_extract_all(a, '(.)=', 1)[-1]", a: [a=1 b=2], gives: [b]}
regexp_split:
  - {formula: "regexp_split(a, ' *[;/] *')", a: [a ; b/c, ~], gives: ['["a","b","c"]', ~]}
