only if there are rows:
  given: "id,postcode\n7,\n"
  step: {event: Validation failed, data: {reason: Postcodes are missing}, only_if_rows: true}
  notes: "Fired the event 'Validation failed'."
no rows, no event:
  given: "id\n"
  step: {event: Validation failed, only_if_rows: true}
  notes: was not fired
without rows, unless told otherwise:
  given: "id\n"
  step: {event: Checked}
  notes: "Fired the event 'Checked'."
a name that cannot be one:
  given: "id\n"
  step: {event: a/b}
  error: cannot be the name of this event
