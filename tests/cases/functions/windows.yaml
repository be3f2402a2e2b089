row_number:
  - {formula: row_number() over (partition by k), k: [a, b, a, ~, ~], gives: [1, 1, 2, 1, 2]}
  - {formula: row_number() over (order by a desc), a: [9, ~, 10, 9], gives: [2, 4, 1, 3]}
  - {formula: row_number() over (order by a nulls first), a: [10, ~, 9], gives: [3, 1, 2]}
  - {formula: row_number() over (order by a), a: [10, 9, 8, n/a], error: "'n/a' in column 'a' is not a number"}
  - {formula: row_number(), a: [z, y], gives: [1, 2]}
rank:
  - {formula: rank() over (order by a), a: [5, 5, 10, 1], gives: [2, 2, 4, 1]}
  - {formula: rank(), error: needs an order}
dense_rank:
  - {formula: dense_rank() over (order by a), a: [5, 5, 10, 1], gives: [2, 2, 3, 1]}
ntile:
  - {formula: ntile(2) over (order by a), a: [3, 1, 1], gives: [2, 1, 1]}
lag:
  - {formula: lag(x) over (partition by k order by d), x: [p, q, r, s], k: [a, b, a, a], d: [10, 1, 9, 10], gives: [r, ~, ~, p]}
  - {formula: "a - lag(a, 1, 0)", a: [5, 7, ~, 1], gives: [5, 2, ~, ~]}
  - {formula: a - lag(a), a: [2024-02-28, 2024-03-01], gives: [~, 2]}
  - {formula: "if(k = 'y', lag(number(a)), 0)", k: [n, y], a: [oops, 1], error: "'oops'"}
  - {formula: lag(a) over (rows 1 preceding), a: [1], error: takes no ROWS}
lead:
  - {formula: "lead(a, 2)", a: [x, y, 1.10], gives: [1.10, ~, ~]}
fill_down:
  - {formula: fill_down(a), a: [~, x, ~, y, ~], gives: [~, x, x, y, y]}
  - {formula: last_value(a ignore nulls) over (), a: [x], error: fill_down}
fill_up:
  - {formula: fill_up(a) over (partition by k), a: [~, ~, x, y, ~], k: [1, 2, 1, 2, 1], gives: [x, y, x, y, ~]}
running_sum:
  - {formula: running_sum(a) over (order by d), a: [1.50, 2, ~, 4], d: [1, 1, 2, 0], gives: [5.50, 7.50, 7.50, 4.00]}
aggregates over windows:
  - {formula: a / sum(a) over (partition by k), a: [1, 5, 3], k: [x, y, x], gives: [0.25, 1.0, 0.75]}
  - {formula: sum(a) over (order by d), a: [1, 2, 4], d: [1, 1, 2], gives: [3, 3, 7]}
  - {formula: avg(a) over (rows between 1 preceding and 1 following), a: [1, 2, 6], gives: [1.5, 3.0, 4.0]}
  - {formula: count(*) filter (where a > 1) over (), a: [1, 2, 3], gives: [2, 2, 2]}
  - {formula: count(distinct a) over (partition by k), a: [x, x, y, ~], k: [1, 1, 1, 2], gives: [2, 2, 2, 0]}
  - {formula: max(a) over (), a: [9, 10], gives: [10, 10]}
  - {formula: median(a) over (partition by k), a: [1, 2, 9], k: [x, x, y], gives: [1.5, 1.5, 9.0]}
  - {formula: mode(a) over (), a: [y, x, x, y], gives: [y, y, y, y]}
  - {formula: first_value(a) over (order by d desc), a: [x, ~, z], d: [1, 2, 2], gives: [~, ~, ~]}
  - {formula: last_value(a) over (order by d), a: [x, y, z], d: [1, 1, 2], gives: [y, y, z]}
  - {formula: sum(a) over (), a: [1, n/a], error: is not a number}
  - {formula: median(a) over (order by a), a: [1], error: only PARTITION BY}
  - {formula: sum(a) over (order by a range 1 preceding), a: [1], error: counts rows}
  - {formula: upper(a) over (), a: [x], error: OVER goes after}
