the same wrong value is corrected, and another is flagged:
  reviewed:
    sent: "invoice,amount\nA1,1O.50\nA2,-3.00\nA3,7.25\n"
    edited: {1: {amount: "10.50"}, 2: {amount: "3.00"}}
    deleted: [3]
    approved: [1, 2, 3]
  given: "invoice,amount\nA1,1O.50\nA2,-4.00\nA3,7.25\nA4,1O.50\n"
  step: {review_set: invoices}
  gives:
    it: "invoice,amount\nA1,10.50\nA2,-4.00\nA4,1O.50\n"
    it.deleted: "invoice,amount\nA3,7.25\n"
    it.outdated: "key,column,wrong_value,corrected_to,source_value\nA2,amount,-3.00,3.00,-4.00\n"
an edit that is not approved does not count:
  reviewed: {sent: "invoice,amount\nA1,1\n", edited: {1: {amount: "2"}}}
  given: "invoice,amount\nA1,1\n"
  step: {review_set: invoices}
  gives: "invoice,amount\nA1,1\n"
cells are filled and emptied:
  reviewed: {sent: "invoice,note\nA1,\nA2,x\n", edited: {1: {note: paid}, 2: {note: ""}}, approved: [1, 2]}
  given: "invoice,note\nA2,x\nA1,\n"
  step: {review_set: invoices}
  gives: "invoice,note\nA2,\nA1,paid\n"
rows that share a key, or have none, keep their own corrections:
  reviewed:
    sent: "invoice,amount\nA1,5\nA1,6\n,7\n,8\nA9,1\nA9,1\n"
    edited: {2: {invoice: A2}, 4: {invoice: A4}}
    deleted: [6]
    approved: [1, 2, 3, 4, 5, 6]
  given: "invoice,amount\n,8\nA1,6\nA9,1\nA1,5\n,7\nA9,1\n"
  step: {review_set: invoices}
  gives: "invoice,amount\nA4,8\nA2,6\nA9,1\nA1,5\n,7\n"
the file's own spelling does not matter:
  reviewed: {sent: "invoice,amount\nA1,-1234.50\n", edited: {1: {amount: "1234.5"}}, approved: [1]}
  given: "invoice;amount\nA1;-1.234,50\nA2;2.000,25\n"
  step: {review_set: invoices}
  more: {total: {type: group, input: it, aggregates: {amount: sum(amount)}}}
  gives: {total: "amount\n3234.75\n"}
a typed column takes the digits that a correction has:
  reviewed: {sent: "invoice,amount\nA1,1.5\n", edited: {1: {amount: "1.255"}}, approved: [1]}
  given: {text: "invoice,amount\nA1,1.5\nA2,2.5\n", types: {amount: "decimal(5,1)"}}
  step: {review_set: invoices}
  gives: "invoice,amount\nA1,1.255\nA2,2.500\n"
before the set exists:
  given: "invoice,amount\nA1,1\n"
  step: {review_set: invoices}
  gives: {it: "invoice,amount\nA1,1\n", it.deleted: "invoice,amount\n"}
  notes: no review set 'invoices' yet
the input needs the key:
  reviewed: {sent: "invoice,amount\nA1,1\n"}
  given: "number,amount\nA1,1\n"
  step: {review_set: invoices}
  error: "lacks 'invoice', the key"
