upper:
  - {formula: upper(a), a: [straße, é, ~, 007], gives: [STRASSE, É, ~, 007]}
lower:
  - {formula: lower(a), a: [ÀB, ~, 1.10], gives: [àb, ~, 1.10]}
trim:
  - {formula: trim(a), a: ["  a b\t", "\u00a0x\u00a0", " ", ~], gives: [a b, x, "", ~]}
  - {formula: "trim(a, '-]')", a: ["--a]", "a-b"], gives: [a, a-b]}
ltrim:
  - {formula: "ltrim(a, '0')", a: [00120, 0, ~], gives: [120, "", ~]}
rtrim:
  - {formula: rtrim(a), a: [" a ", ~], gives: [" a", ~]}
length:
  - {formula: length(a), a: [naïve, 1.10, 😀, ~], gives: [5, 4, 1, ~]}
substring:
  - {formula: "substring(a, 2, 3)", a: [abcdef, a, 04101, ~], gives: [bcd, "", 410, ~]}
  - {formula: "substring(a, n)", a: [abc, abc], n: [2, ~], gives: [bc, ~]}
  - {formula: "substring(a, n)", a: [abc], n: [0], error: must be 1 or more}
left:
  - {formula: "left(a, n)", a: [abc, abc, abc, abc], n: [2, 0, 99999999999, ~], gives: [ab, "", abc, ~]}
right:
  - {formula: "right(a, n)", a: [abc, abc, abc, abc], n: [2, 0, 9, ~], gives: [bc, "", abc, ~]}
replace:
  - {formula: "replace(a, '.', '\\')", a: [a.b.c, ~], gives: ['a\b\c', ~]}
  - {formula: "replace(replace(a, '.', ''), ',', '.')", a: ["1.234,50", "1,5"], gives: ["1234.50", "1.5"]}
  - {formula: "replace(a, '.', ',')", a: ["1.234,50", "1,5"], gives: ["1234,50", "1,5"]}
  - {formula: "replace(a, ',', '')", a: ["1.234,50", "1,5"], gives: ["1234.50", "1.5"]}
concat:
  - {formula: "concat(a, '-', b)", a: [x, ~], b: [1.50, 2], gives: [x-1.50, "-2"]}
concat_ws:
  - {formula: "concat_ws(' ', a, b)", a: [x, ~, ~], b: [y, y, ~], gives: [x y, y, ""]}
contains:
  - {formula: "contains(a, '%')", a: [5%, abc, ~], gives: [true, false, ~]}
starts_with:
  - {formula: "starts_with(a, '04')", a: [04101, 90210, ~], gives: [true, false, ~]}
ends_with:
  - {formula: "ends_with(a, '0')", a: [1.10, 1.1, ~], gives: [true, false, ~]}
split_part:
  - {formula: "split_part(a, '.', 2)", a: [a.b.c, a, ~], gives: [b, ~, ~]}
  - {formula: "split_part(a, '@', -1)", a: [ann@example.com], gives: [example.com]}
  - {formula: "split_part(a, '/', 3)", a: [25/04/2019], gives: [2019]}
  - {formula: "split_part(a, '-', 1)", a: [25/04/2019], gives: [2019]}
lpad:
  - {formula: "lpad(a, 5, '0')", a: [4101, 123456, ~], gives: [04101, 123456, ~]}
rpad:
  - {formula: "rpad(a, 4, 'xy')", a: [a, ~], gives: [axyx, ~]}
position:
  - {formula: "position('b' in a)", a: [ébb, x, ~], gives: [2, 0, ~]}
  - {formula: "position('.', a)", a: [1.10], gives: [2]}
before:
  - {formula: "before(a, '@')", a: [ann@x@y, "@x", none, ~], gives: [ann, "", ~, ~]}
after:
  - {formula: "after(a, ', ')", a: ["Lée, Ann, Dr", none, ~], gives: ["Ann, Dr", ~, ~]}
translate:
  - {formula: "translate(a, 'Ol-', '01')", a: [lO-l5, ~], gives: ["1015", ~]}
reverse:
  - {formula: reverse(a), a: [abc, "e\u0301x", ~], gives: [cba, "xe\u0301", ~]}
