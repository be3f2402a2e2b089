by the first identifier that a row has:
  given: &systems
    crm: "name,Phone,email\nIda,07700 900123,ida@example.com\nRex,,rex@example.com\nJo,n/a,\n"
    shop: "mobile,email\n+44 7700 900123,\n07700 900456,REX@example.com\n"
  step: {inputs: [crm, shop], columns: {shop: {phone: mobile}}, country: GB, key: example}
  gives: |
    one_id,phone,app_id,open_id,member_id,email
    015bf0dd59165af497f23312491d5a26,07700 900123,,,,ida@example.com
    5ab7465c9f61e6af7e2ad301c090b832,,,,,rex@example.com
    ,n/a,,,,
    015bf0dd59165af497f23312491d5a26,+44 7700 900123,,,,
    683e36fbc4036db2caa3d078d3247c19,07700 900456,,,,REX@example.com
  notes: There is no identifier, and so no id, in 1 row

another priority, which leaves the other identifiers out and replaces the dataset:
  given: *systems
  step: {inputs: shop, priority: email, key: example}
  holds:
    dim_cust_oneid: "one_id,phone,app_id,open_id,member_id,email\n,,,,,\n5ab7465c9f61e6af7e2ad301c090b832,,,,,REX@example.com\n"

equal numbers of different kinds are different customers:
  given: "member_id,app_id\n007,\n,007\n0,n/a\n"
  step: {inputs: in, key: example}
  gives: "one_id,phone,app_id,open_id,member_id,email\nc58303e7d10f1ef709392541120fa8c7,,,,007,\nda23cf9f6d561e5137dfa529e34722c6,,007,,,\n,,n/a,,0,\n"

linked by any identifier, also through another row:
  given: "phone,email,app_id\n,,A1\n,ida@example.com,A1\n555 0100,IDA@example.com,\n,,\n,rex@example.com,\n"
  step: {inputs: in, linked: true, key: example}
  more: {ids: {type: transform, input: it, keep: [one_id, app_id]}}
  gives: {ids: "one_id,app_id\n3d1f8f54a49fae7429885931e704e525,A1\n3d1f8f54a49fae7429885931e704e525,A1\n3d1f8f54a49fae7429885931e704e525,\n,\n5ab7465c9f61e6af7e2ad301c090b832,\n"}

an input without identifiers:
  given: "name\nIda\n"
  step: {inputs: in}
  error: ["'in' has no column phone or member_id", "`columns`"]

a dataset that keeps its batches is not replaced:
  given: "phone\n555 0100\n"
  datasets: {dim_cust_oneid: "a\n1\n"}
  step: {inputs: in}
  error: dim_cust_oneid
