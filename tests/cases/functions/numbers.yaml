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
truncate:
  - {formula: "truncate(a, 1)", a: [1.99, -1.99, ~], gives: [1.9, -1.9, ~]}
  - {formula: "truncate(a, -2)", a: [1299, -99], gives: [1200, 0]}
  - {formula: "truncate(a * 100)", a: [2.9e-1, -1.5e-2], gives: [29, -1]}
  - {formula: truncate(a), a: [1e300], error: too large}
sign:
  - {formula: sign(a), a: [-0.5, 0, 7, ~], gives: [-1, 0, 1, ~]}
mod:
  - {formula: "mod(a, 3)", a: [7, -7, ~], gives: [1, -1, ~]}
power:
  - {formula: "power(a, b)", a: [2, 9, ~, 1], b: [10, 0.5, 0, ~], gives: [1024.0, 3.0, ~, ~]}
  - {formula: "power(a, 0.5)", a: [-1], error: power() has no result for -1}
  - {formula: "power(a, -1)", a: [0], error: has no result}
sqrt:
  - {formula: sqrt(a), a: [2.25, 0, ~], gives: [1.5, 0.0, ~]}
  - {formula: sqrt(a), a: [-4], error: "sqrt() has no result for -4.0, from column 'a'"}
exp:
  - {formula: "round(exp(a), 6)", a: [1, 0, ~], gives: [2.718282, 1.000000, ~]}
  - {formula: exp(a), a: [1000], error: has no result}
ln:
  - {formula: "round(ln(a), 6)", a: [2, ~], gives: [0.693147, ~]}
  - {formula: ln(a), a: [0], error: has no result}
log10:
  - {formula: log10(a), a: [1000, ~], gives: [3.0, ~]}
