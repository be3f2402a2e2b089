arithmetic:
  - {formula: a + b, a: [0.1, 1, ~], b: [0.2, 2, 1], gives: [0.3, 3.0, ~]}
  - {formula: a * b, a: [3, 2], b: [19.99, 0.5], gives: [59.97, 1.00]}
  - {formula: a - -1, a: [1], gives: [2]}
  - {formula: a / b, a: [7], b: [2], gives: [3.5]}
  - {formula: a / 100, a: [1999], gives: [19.99]}
  - {formula: a % 3, a: [7, -7], gives: [1, -1]}
  - {formula: a / b, a: [1, 1], b: [1, 0], error: divided by zero}
  - {formula: a * a, a: [2, 9223372036854775807], error: too large}
  - {formula: a + 1, a: [1, 99999999999999999999], gives: [2, 100000000000000000000]}
  - {formula: a * 10, a: [1e0, 1e308], error: too large for type float}
  - {formula: a / 1e-9, a: [1e308], error: too large for type float}
  - {formula: 1e3+1e-1-a, a: [1], gives: [999.1]}
date arithmetic:
  - {formula: a + 1, a: [2024-02-28, ~], gives: [2024-02-29, ~]}
  - {formula: a - b, a: [2024-03-01], b: [2024-02-01], gives: [29]}
  - {formula: a + interval 1 month, a: [2024-01-31], gives: [2024-02-29]}
  - {formula: a - interval 2 hours, a: [2024-01-01], gives: ["2023-12-31 22:00:00"]}
  - {formula: a + 1, a: [~, ~, 2024-02-28], gives: [~, ~, 2024-02-29]}
comparison:
  - {formula: a > 9, a: [10, 9, ~], gives: [true, false, ~]}
  - {formula: a < b, a: [9, 10], b: [10, 9], gives: [true, false]}
  - {formula: a = b, a: [10.5, 1, n/a], b: [10.50, 2, n/a], gives: [true, false, true]}
  - {formula: a = b, a: [~, 10.5], b: [~, 10.50], gives: [~, true]}
  - {formula: a = b, a: [7, 007], b: [7, 7], gives: [true, false]}
  - {formula: a = b, a: [x, 10.5, y, z, 1], b: [x, 10.50, y, w, ~], gives: [true, true, true, false, ~]}
  - {formula: a = b, a: [n/a, 31/12/2023, 30/12/2023], b: [n/a, 2023-12-31, 2023-12-31], gives: [true, true, false]}
  - {formula: "a = '25/04/2019'", a: [25/04/2019, 26/04/2019, ~], gives: [true, false, ~]}
  - {formula: "'2019-04-25' = a", a: [25/04/2019, 26/04/2019, n/a], gives: [true, false, false]}
  - {formula: "a in ('1,5', '2.5')", a: ["1,5", "2,5", "3,5"], gives: [true, true, false]}
  - {formula: "a in ('1,5', '2.5')", a: ["1,5", "2,5", n/a], gives: [true, true, false]}
  - {formula: "a = '04101'", a: [04101, 4101], gives: [true, false]}
  - {formula: "a >= '2024-01-01'", a: [31/12/2023, 01/01/2024], gives: [false, true]}
  - {formula: a between 1 and 2, a: [1, 2.01, ~], gives: [true, false, ~]}
  - {formula: a not between 1 and 2, a: [1, 3], gives: [false, true]}
  - {formula: "a in (1, 2.5)", a: [1.0, 2, ~], gives: [true, false, ~]}
  - {formula: "a not in ('a','b','c','d','e','f','g','h','i.')", a: [a, ix, i., ~], gives: [false, true, false, ~]}
  - {formula: a is distinct from b, a: [x, ~, x], b: [x, ~, ~], gives: [false, false, true]}
  - {formula: "a like 'A_\\%'", a: ['Ab\c', 'ab\c'], gives: [true, false]}
  - {formula: "a not ilike 'STRASSE%'", a: [straße 1, weg], gives: [false, true]}
logic:
  - {formula: a and b, a: [true, true, false, ~], b: [true, ~, ~, ~], gives: [true, ~, false, ~]}
  - {formula: a or not b, a: [true, false, false], b: [~, ~, true], gives: [true, ~, false]}
  - {formula: a is not true, a: [true, false, ~], gives: [false, true, true]}
  - {formula: "a <> 'n/a' and a > 1", a: [2, n/a], gives: [true, false]}
  - {formula: "case when a < 0 then 'low' when a > 0 then 'high' end", a: [-1, 0, 1], gives: [low, ~, high]}
  - {formula: "case a when 'M' then 1 else 0.5 end", a: [M, F], gives: [1.0, 0.5]}
casts:
  - {formula: "cast(a as decimal(5,2))", a: [1.5, ~], gives: [1.50, ~]}
  - {formula: "cast(a as decimal(5,2))", a: [1.555], error: does not fit}
  - {formula: try_cast(a as integer), a: [1, 2.6], gives: [1, ~]}
  - {formula: "a || '''; drop' || b", a: [x, ~], b: [1.10, y], gives: ["x'; drop1.10", ~]}
  - {formula: cast(a > 1 as integer), a: [2, 1, ~], gives: [1, 0, ~]}
other spellings:
  - {formula: "substring(a from 2 for 3) || substr(a, 5)", a: [abcdef], gives: [bcdef]}
  - {formula: "trim(leading '0' from a) || trim(both from b) || trim(a, '0')", a: ["0100"], b: [" x "], gives: [100x1]}
  - {formula: "NVL(a, 'none')", a: [~], gives: [none]}
  - {formula: "a not rlike '^x'", a: [xy, yx], gives: [false, true]}
refused:
  - {formula: "datediff(a, a)", a: [x], error: Use days_between()}
  - {formula: "a ~ 'x'", a: [x], error: Use matches}
  - {formula: a ^ 2, a: [1], error: Use power()}
  - {formula: (select 1), error: formula}
  - {formula: "read_csv('x')", error: There is no function 'read_csv'}
  - {formula: uper(a), a: [x], error: "Did you mean 'upper'?"}
  - {formula: "upper(a, a)", a: [x], error: It is upper(text)}
  - {formula: sum(a), a: [1], error: belongs in a `group` step}
