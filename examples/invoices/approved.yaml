name: Approved invoices
steps:
  approved: {type: read_reviewed, review_set: invoices}
  deliver:
    type: export
    input: approved
    system: accounts
    table: invoices
    mode: insert_or_update
    extra_columns: drop
  done: {type: commit_reviewed, input: approved, review_set: invoices}
