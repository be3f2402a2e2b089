year:
  - {formula: year(a), a: [2024-02-29, 1999-12-31 23:59:59, ~], gives: [2024, 1999, ~]}
  - {formula: year(a), a: [2023-02-28, 2023-02-30], error: "'2023-02-30' in column 'a' is not a date"}
month:
  - {formula: month(a), a: [03/04/2019, 25/04/2019], gives: [4, 4]}
  - {formula: month(a), a: [03/04/2019, 05/04/2019], error: Set `locale`}
day:
  - {formula: day(a), a: [02-Jan-1970, 4 March 2001], gives: [2, 4]}
hour:
  - {formula: hour(a), a: ["17:05:09", "9:30 PM", "2024-01-01 10:00:00", ~], gives: [17, 21, 10, ~]}
  - {formula: hour(a), a: ["17:05", soon], error: is not a time}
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
  - {formula: "format_date(a, 'dd/MM/yyyy')", a: [2024-01-31], error: has no % in it}
quarter:
  - {formula: quarter(a), a: [2024-03-31, 2024-10-01, ~], gives: [1, 4, ~]}
week:
  - {formula: week(a), a: [2021-01-03, 2024-12-30, ~], gives: [53, 1, ~]}
weekday:
  - {formula: weekday(a), a: [2024-06-10, 2024-06-16, ~], gives: [1, 7, ~]}
day_of_year:
  - {formula: day_of_year(a), a: [2024-12-31, ~], gives: [366, ~]}
minute:
  - {formula: minute(a), a: ["2024-01-01 10:59:01", "7:05", ~], gives: [59, 5, ~]}
second:
  - {formula: second(a), a: ["2024-01-01 10:59:01.9", ~], gives: [1, ~]}
extract:
  - {formula: extract(year from a), a: [2024-02-29, ~], gives: [2024, ~]}
  - {formula: "date_part('HOURS', a)", a: ["2024-02-29 13:00"], gives: [13]}
  - {formula: extract(dow from a), a: [2024-02-29], error: There is no unit 'dow'}
make_date:
  - {formula: "make_date(y, m, 29)", y: [2024, ~], m: [2, 1], gives: [2024-02-29, ~]}
  - {formula: "make_date(y, m, 29)", y: [2023], m: [2], error: There is no date 2023-2-29}
  - {formula: "make_date(y, m, 1)", y: [2023], m: [99999999999], error: There is no date}
date_trunc:
  - {formula: "date_trunc('month', a)", a: ["2024-02-29 13:45:00", ~], gives: [2024-02-01, ~]}
  - {formula: "date_trunc('week', a)", a: [2024-06-16, 0001-01-03], gives: [2024-06-10, 0001-01-01]}
  - {formula: "date_trunc('hour', a)", a: ["1969-12-31 13:45:00"], gives: ["1969-12-31 13:00:00"]}
last_day:
  - {formula: last_day(a), a: [2024-02-01, 1900-02-10, ~], gives: [2024-02-29, 1900-02-28, ~]}
add_months:
  - {formula: "add_months(a, n)", a: [2024-01-31, 2024-01-31, ~], n: [1, -2, 1], gives: [2024-02-29, 2023-11-30, ~]}
seconds_between:
  - {formula: "seconds_between(a, b)", a: [2024-01-01, ~], b: ["2024-01-01 01:00:01.9", 2024-01-01], gives: [3601, ~]}
months_between:
  - {formula: "months_between(a, b)", a: [2024-01-31, 2024-01-15, 2024-03-15], b: [2024-02-29, 2024-03-14, 2024-01-15], gives: [1, 1, -2]}
years_between:
  - {formula: "years_between(a, '2024-06-15')", a: [2006-06-15, 2006-06-16, ~], gives: [18, 17, ~]}
epoch:
  - {formula: epoch(a), a: ["2001-09-09 01:46:40", "1969-12-31 23:59:59.5", ~], gives: [1000000000, -1, ~]}
from_epoch:
  - {formula: from_epoch(a), a: [1000000000, -0.5, ~], gives: ["2001-09-09 01:46:40", "1969-12-31 23:59:59.5", ~]}
  - {formula: "from_epoch(a, 'milliseconds')", a: [1000000000001], gives: ["2001-09-09 01:46:40.001"]}
  - {formula: from_epoch(a), a: [1000000000000], error: [outside the years, milliseconds]}
to_local:
  - {formula: "to_local(a, 'America/New_York')", a: ["2024-07-01 12:00", 2024-01-01, ~], gives: ["2024-07-01 08:00:00", "2023-12-31 19:00:00", ~]}
  - {formula: "to_local(a, 'BST')", a: [2024-01-01], error: no time zone 'BST'}
  - {formula: "to_local(a, 'Europe/Londres')", a: [2024-01-01], error: no time zone}
to_utc:
  - {formula: "to_utc(a, 'Europe/London')", a: ["2024-07-01 12:00", "2024-10-27 01:30", ~], gives: ["2024-07-01 11:00:00", "2024-10-27 01:30:00", ~]}
  - {formula: "to_utc(a, 'Europe/London')", a: ["2024-03-31 01:30"], error: skipped}
