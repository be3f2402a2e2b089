the approved rows:
  reviewed: {sent: "invoice,amount\nA1,10.50\nA2,-3.00\nA3,7.25\n", edited: {2: {amount: "3.00"}}, approved: [1, 2]}
  step: {review_set: invoices}
  gives: "invoice,amount,review_id,review_version\nA1,10.50,1,4\nA2,3.00,2,4\n"
deleted rows come on request:
  reviewed: {sent: "invoice,amount\nA1,1\nA2,2\nA3,3\n", deleted: [1, 3], approved: [1, 2]}
  step: {review_set: invoices, deleted: include}
  more: {shown: {type: transform, input: it, drop: [review_version]}}
  gives: {shown: "invoice,amount,review_id,review_deleted\nA1,1,1,true\nA2,2,2,false\n"}
every digit counts:
  reviewed:
    sent: "invoice,amount\nA1,1234567890123456789012.0000000001\nA2,0.1\n"
    edited: {2: {amount: "0.0000000002"}}
  step: {review_set: invoices, status: [new, edited]}
  more: {total: {type: group, input: it, aggregates: {amount: sum(amount)}}}
  gives: {total: "amount\n1234567890123456789012.0000000003\n"}
a value of the wrong type stops what needs the type:
  reviewed: {sent: "invoice,amount\nA1,1.5\nA2,2.5\nA3,ten\n", approved: [1, 2, 3]}
  step: {review_set: invoices}
  more: {total: {type: group, input: it, aggregates: {amount: sum(amount)}}}
  ports: [total]
  error: "'ten' in column 'amount' is not a number"
the set must exist:
  step: {review_set: invoices}
  error: "There is no review set 'invoices'"
complete batches need batches:
  reviewed: {sent: "invoice,amount\nA1,1\n"}
  step: {review_set: invoices, complete_batches: true}
  error: "has no batches"
