deliver and commit:
  reviewed: {sent: "invoice,amount\nA1,10.50\nA2,7.25\n", approved: [1]}
  step: {input: approved, review_set: invoices}
  more:
    approved: {type: read_reviewed, review_set: invoices}
    plain: {type: transform, input: approved, drop: [review_id, review_version]}
    ledger: {type: export, input: plain, file: ledger.csv}
  writes: {ledger.csv: "invoice,amount\nA1,10.50\n"}
only approved rows can be committed:
  reviewed: {sent: "invoice,amount\nA1,1\n"}
  step: {input: unseen, review_set: invoices}
  more: {unseen: {type: read_reviewed, review_set: invoices, status: new}}
  ports: [unseen]
  error: "Row 1 of the review set 'invoices' cannot be committed"
it needs the ids:
  reviewed: {sent: "invoice,amount\nA1,1\n"}
  given: "invoice\nA1\n"
  step: {review_set: invoices}
  error: "lacks `review_id`"
