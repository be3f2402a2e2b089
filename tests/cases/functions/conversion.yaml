text:
  - {formula: "text(a) < '9'", a: [10, 9], gives: [true, false]}
  - {formula: text(a * 1e0), a: [0.1, 100, ~], gives: [0.1, 100.0, ~]}
number:
  - {formula: number(a), a: ["1,234.5", 007, ~], gives: [1234.5, 7.0, ~]}
  - {formula: "number(a, ',')", a: ["1,234"], gives: [1.234]}
  - {formula: number(a), a: ["1,234"], error: decimal mark or a thousands mark}
  - {formula: number(a), a: [1, 0x1F], error: "'0x1F'"}
integer:
  - {formula: integer(a), a: [2.0, -3, ~], gives: [2, -3, ~]}
  - {formula: integer(a), a: [2, 2.6], error: ["'2.6'", does not fit the type integer]}
float:
  - {formula: float(a), a: [1, 0.1, 1e-7, ~], gives: [1.0, 0.1, 1e-07, ~]}
boolean:
  - {formula: boolean(a), a: [Yes, n, TRUE, 0, ~], gives: [true, false, true, false, ~]}
  - {formula: boolean(a), a: [yes, maybe], error: "'maybe'"}
date:
  - {formula: date(a), a: ["2024-01-31 23:00:00", ~], gives: [2024-01-31, ~]}
  - {formula: "date(a, '%m/%d/%Y')", a: [03/04/2019], gives: [2019-03-04]}
  - {formula: "date(a, '%Y%m%d')", a: [20190304], gives: [2019-03-04]}
  - {formula: "date(a, '%m/%d/%Y')", a: [07/21/2023, 2023-08-02], error: "'2023-08-02'"}
datetime:
  - {formula: datetime(a), a: [2024-01-31, "2024-01-31T10:00:00Z"], gives: ["2024-01-31 00:00:00", "2024-01-31 10:00:00"]}
time:
  - {formula: time(a), a: ["1:02:03.004", "10:02", "7:30 pm", ~], gives: ["01:02:03.004", "10:02:00", "19:30:00", ~]}
  - {formula: time(datetime(a)), a: ["2024-01-31 23:00:05"], gives: ["23:00:05"]}
try_number:
  - {formula: try_number(a), a: [1, n/a, 2.5, ~], gives: [1.0, ~, 2.5, ~]}
try_integer:
  - {formula: try_integer(a), a: [1, 2.6, x], gives: [1, ~, ~]}
try_boolean:
  - {formula: try_boolean(a), a: [y, maybe], gives: [true, ~]}
try_date:
  - {formula: try_date(a), a: [2024-02-29, 2023-02-29, soon], gives: [2024-02-29, ~, ~]}
try_datetime:
  - {formula: "try_datetime(a, '%d.%m.%Y %H:%M')", a: ["01.02.2024 10:30", x], gives: ["2024-02-01 10:30:00", ~]}
try_time:
  - {formula: try_time(a), a: ["10:30", "24:00:00", "25:00"], gives: ["10:30:00", ~, ~]}
is_number:
  - {formula: is_number(a), a: [1, x, 1e3, NaN, ~], gives: [true, false, true, false, ~]}
is_date:
  - {formula: is_date(a), a: [2024-01-31, 1984-15-40, ~], gives: [true, false, ~]}
