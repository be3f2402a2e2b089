every third row:
  given: &ten "n\n1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n"
  step: {start: 2, every: 3}
  gives: "n\n2\n5\n8\n"
the first rows:
  given: *ten
  step: {limit: 2}
  gives: "n\n1\n2\n"
a run of rows:
  given: *ten
  step: {start: 9, limit: 5}
  gives: "n\n9\n10\n"
start, every and limit:
  given: *ten
  step: {start: 3, every: 2, limit: 3}
  gives: "n\n3\n5\n7\n"
no rows:
  given: *ten
  step: {limit: 0}
  gives: "n\n"
the last rows, by sorting:
  given: *ten
  step: {input: down, limit: 2}
  more: {down: {type: sort, input: in, by: n desc}}
  gives: "n\n10\n9\n"
rows count from the input, not from the file:
  given: *ten
  step: {input: late, every: 2}
  more: {late: {type: filter, input: in, where: n > 5}}
  gives: "n\n6\n8\n10\n"
at random:
  given: *ten
  step: {random: true, limit: 3}
  gives: "n\n4\n6\n8\n"
with another seed:
  given: *ten
  step: {random: true, limit: 3, seed: 42}
  gives: "n\n7\n8\n9\n"
at random among the candidates, if there are fewer than the limit:
  given: *ten
  step: {random: true, limit: 30, start: 4, every: 3}
  gives: "n\n4\n7\n10\n"
a share:
  given: *ten
  step: {percent: 50}
  gives: "n\n3\n4\n5\n6\n8\n9\n10\n"
the whole share, up to a limit:
  given: *ten
  step: {percent: 100, limit: 2}
  gives: "n\n1\n2\n"
rows that are left out still decide the spelling:
  given: "d\n03/04/2019\n04/25/2019\n"
  step: {limit: 1}
  gives: "d\n2019-03-04\n"
random without a size:
  given: *ten
  step: {random: true}
  error: "A random sample needs `limit` or `percent`"
a seed without chance:
  given: *ten
  step: {limit: 1, seed: 1}
  error: "Set `random: true`"
rows count from 1:
  given: *ten
  step: {start: 0}
  error: "A number from 1 to"
