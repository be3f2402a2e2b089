if:
  - {formula: "if(a > 1, 'big', 'small')", a: [2, 1, ~], gives: [big, small, small]}
  - {formula: "if(is_number(a), a * 2, 0)", a: [2, n/a], gives: [4, 0]}
  - {formula: "if(a > 1, 1, date '2024-01-01')", a: [2], error: types do not match}
  - {formula: "if(c, '007', 1)", c: [true, false], gives: ["007", 1]}
coalesce:
  - {formula: "coalesce(a, b, 'none')", a: [x, ~, ~], b: [y, y, ~], gives: [x, y, none]}
  - {formula: "coalesce(a, 0)", a: [1.5, ~], gives: [1.5, 0.0]}
  - {formula: "coalesce(z, 0)", z: [90210, 04101, ~], gives: [90210, 04101, 0]}
  - {formula: "coalesce(trim(z), 0.5)", z: [1, +44, ~], gives: [1, +44, 0.5]}
  - {formula: "coalesce(z, 0)", z: [1.5, 1.50, x, ~], types: {z: text}, gives: [1.5, 1.50, x, 0]}
nullif:
  - {formula: "nullif(a, 'n/a')", a: [1, n/a], gives: [1, ~]}
  - {formula: "10 / nullif(a, 0)", a: [4, 0], gives: [2.5, ~]}
least:
  - {formula: "least(a, b)", a: [9, ~, ~], b: [10, 3, ~], gives: [9, 3, ~]}
greatest:
  - {formula: "greatest(a, 5)", a: [10, 1, ~], gives: [10, 5, 5]}
is_unique:
  - {formula: is_unique(a), a: [1.1, 1.10, 7, 7, ~, ~], gives: [true, true, false, false, ~, ~]}
  - {formula: "is_unique(a, b)", a: [k, ~, ~, k, j], b: [~, ~, ~, ~, 1], gives: [false, ~, ~, false, true]}
