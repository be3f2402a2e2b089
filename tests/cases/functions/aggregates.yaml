count:
  - {formula: count(a), a: [x, ~, y], gives: 2}
  - {formula: count(*) filter (where a > 1), a: [1, 2, 3, ~], gives: 2}
  - {formula: count(*), a: [], gives: 0}
count_distinct:
  - {formula: count_distinct(a), a: [1.1, 1.10, 1.1, ~], gives: 2}
  - {formula: count(distinct a), a: [x, x], gives: 1}
sum:
  - {formula: sum(a), a: [4, 4, 2.6, ~], gives: 10.6}
  - {formula: sum(a), a: [~, ~], gives: ~}
  - {formula: sum(a), a: [9223372036854775807, 1], error: too large}
  - {formula: sum(a) / count(*), a: [1, 2], gives: 1.5}
  - {formula: sum(a), a: [1e308, 1e308], error: too large for type float}
mean:
  - {formula: mean(a), a: [1, 2, ~], gives: 1.5}
avg:
  - {formula: avg(a), a: [0.5, 1], gives: 0.75}
median:
  - {formula: median(a), a: [10, 1, ~, 2, 9], gives: 5.5}
  - {formula: median(a), a: [3, 100, 1], gives: 3.0}
mode:
  - {formula: mode(a), a: [~, ~, ~, b, a, a, b, c], gives: b}
min:
  - {formula: min(a), a: [10, 9, ~], gives: 9}
  - {formula: min(a), a: [10, 9, n/a], error: "'n/a' in column 'a' is not a number"}
max:
  - {formula: max(a), a: [31/12/2023, 01/01/2024], gives: 2024-01-01}
  - {formula: max(a), a: [Zoe, ann], gives: ann}
  - {formula: max(a), a: ["+5", "+12", "-3"], gives: "+12"}
  - {formula: max(a), a: ["+9.50", "-20.00", "+12345.50", ~], gives: "+12345.50"}
  - {formula: max(a), a: ["01.11", "01.2"], gives: "01.2"}
  - {formula: max(a), a: ["003.1", "25.00", V45.1], gives: V45.1}
  - {formula: max(a), a: [31-12-23, 31-01-24], gives: 2024-01-31}
  - {formula: max(a), a: ["09.50", "100.25", "9.75"], gives: 100.25}
  - {formula: max(a), a: ["04101", "08748"], gives: "08748"}
  - {formula: max(a), a: ["+4420794600", "+12125550100"], gives: "+4420794600"}
  - {formula: max(a), a: [24-01-15, 23-12-31], error: whether the day or the year comes first}
  - {formula: max(a), a: [24-01-15, 13-12-16], gives: 2016-12-13}
first:
  - {formula: first(a), a: [b, a], gives: b}
  - {formula: first(a), a: [~, a], gives: ~}
  - {formula: first(a) filter (where a is not null), a: [~, b, a], gives: b}
last:
  - {formula: last(a), a: [b, c, a], gives: a}
stddev:
  - {formula: stddev(a), a: [1, 3, 5], gives: 2.0}
  - {formula: stddev(a), a: [1], gives: ~}
variance:
  - {formula: variance(a), a: [1, 3, 5, ~], gives: 4.0}
list:
  - {formula: list(a), a: [3, ~, 1], gives: "[3,1]"}
  - {formula: list(a), a: [b, a], gives: '["b","a"]'}
string_agg:
  - {formula: "string_agg(a, '/')", a: [b, ~, 1.10], gives: b/1.10}
percentile:
  - {formula: "percentile(a, 0.75)", a: [40, 10, ~, 20, 30], gives: 32.5}
  - {formula: "percentile(a, 1)", a: [3, 9, ~], gives: 9.0}
  - {formula: "percentile(a, 0.5)", a: [~], gives: ~}
  - {formula: "percentile(a, 95)", a: [1], error: from 0 to 1}
