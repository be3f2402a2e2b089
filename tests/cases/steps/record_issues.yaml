an issue for each failed rule:
  given: "invoice,amount,currency\nA1,10.50,EUR\nA2,-3.00,\n"
  step: {input: checked.failing, review_set: invoices, key: invoice, owner: Accounts}
  more:
    checked:
      type: validate
      input: in
      rules: [{name: positive, check: amount > 0}, {name: has_currency, check: currency is not null}]
  notes: ["Issues: 2 new, 0 still open, 0 reopened, 0 fixed."]
it needs rules:
  given: "invoice\nA1\n"
  step: {review_set: invoices, key: invoice}
  error: "have not been through a `validate` step"
