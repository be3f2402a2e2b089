failing rows go to a new set:
  given: "invoice,amount\nA1,10.50\nA2,-3.00\nA3,1O.00\n"
  step: {input: checked.failing, review_set: invoices, key: invoice}
  more:
    checked: {type: validate, input: in, rules: [{name: positive, check: amount > 0}]}
  gives: {checked.failing: "invoice,amount,failed_rules\nA2,-3.00,positive\nA3,1O.00,positive\n"}
  notes: ["Created the review set 'invoices'."]
a row is not sent twice:
  reviewed: {sent: "invoice,amount\nA1,1\nA2,2\n"}
  given: "invoice,amount\nA2,2\nA3,3\n"
  step: {review_set: invoices}
  notes: ["are or were in review: 1 row."]
a new set needs a key:
  given: "invoice,amount\nA1,1\n"
  step: {review_set: invoices}
  error: "`key` needs the columns"
the key stays the same:
  reviewed: {sent: "invoice,amount\nA1,1\n"}
  given: "invoice,amount\nA1,1\n"
  step: {review_set: invoices, key: amount}
  error: "knows its rows by 'invoice'"
no column is dropped silently:
  reviewed: {sent: "invoice,amount\nA1,1\n"}
  given: "invoice,amount,tax\nA1,1,2\n"
  step: {review_set: invoices}
  error: "has no column 'tax'"
