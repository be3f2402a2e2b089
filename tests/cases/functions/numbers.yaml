abs:
  - {formula: abs(a), a: [-1.50, 2, ~], gives: [1.50, 2.00, ~]}
  - {formula: abs(a), a: [1, 2, n/a], error: ["'n/a' in column 'a' is not a number", "in.csv, line 4"]}
round:
  - {formula: "round(a, 1)", a: [0.25, -0.25, 1.04, ~], gives: [0.3, -0.3, 1.0, ~]}
  - {formula: round(a), a: [2.5, -2.5], gives: [3, -3]}
  - {formula: "round(a, -2)", a: [1250, 49], gives: [1300, 0]}
  - {formula: "round(a / 2e0, 2)", a: [2.01], gives: [1.01]}
floor:
  - {formula: floor(a), a: [2.9, -2.1, 3, ~], gives: [2, -3, 3, ~]}
ceil:
  - {formula: ceil(a), a: [2.1, -2.9, ~], gives: [3, -2, ~]}
  - {formula: ceil(a), a: [1e30], error: too large}
