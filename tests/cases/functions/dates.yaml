year:
  - {formula: year(a), a: [2024-02-29, 1999-12-31 23:59:59, ~], gives: [2024, 1999, ~]}
  - {formula: year(a), a: [2023-02-28, 2023-02-30], error: "'2023-02-30' in column 'a' is not a date"}
month:
  - {formula: month(a), a: [03/04/2019, 25/04/2019], gives: [4, 4]}
  - {formula: month(a), a: [03/04/2019, 05/04/2019], error: Set `locale`}
day:
  - {formula: day(a), a: [02-Jan-1970, 4 March 2001], gives: [2, 4]}
hour:
  - {formula: hour(a), a: ["2024-01-01 10:00:00+01:00", 2024-01-01], gives: [9, 0]}
now:
  - {formula: now(), gives: ["2024-06-15 12:30:00"]}
today:
  - {formula: today(), gives: [2024-06-15]}
days_between:
  - {formula: "days_between(a, b)", a: [2024-02-28, ~], b: [2024-03-01, 2024-01-01], gives: [2, ~]}
format_date:
  - {formula: "format_date(a, '%d %B %Y')", a: [2024-03-01, ~], gives: [01 March 2024, ~]}
  - {formula: "format_date(a, '%Q')", a: [2024-03-01], error: is not part of a date format}
