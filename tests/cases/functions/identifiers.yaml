is_iban:
  - {formula: is_iban(a), a: [GB82 WEST 1234 5698 7654 32, GB82 WEST 1234 5698 7654 23, ~], gives: [true, false, ~]}
  - {formula: is_iban(a), a: [de89370400440532013000, NO9386011117947, DE8937040044053201300, é], gives: [true, true, false, false]}
is_card:
  - {formula: is_card(a), a: [4111 1111 1111 1111, 4111 1111 1111 1112, ~], gives: [true, false, ~]}
  - {formula: is_card(a), a: [3782-822463-10005, "0000000000000000", 18, card], gives: [true, false, false, false]}
is_gtin:
  - {formula: is_gtin(a), a: [4006381333931, 036000291452, 4006381333932, ~], gives: [true, true, false, ~]}
is_vat:
  - {formula: is_vat(a), a: [DE 136 695 976, DE136695978, 136695976, ~], gives: [true, false, false, ~]}
  - {formula: "is_vat(a, c)", a: [136695976, DE136695976, DE136695976, EL094259216, 1], c: [Germany, DE, FR, GR, ~], gives: [true, true, false, true, ~]}
is_identifier:
  - {formula: "is_identifier(a, 'isbn')", a: [978-0-306-40615-7, 0-306-40615-3, ~], gives: [true, false, ~]}
  - {formula: "is_identifier(a, 'GB.NHS')", a: [943 476 5919, 943 476 5918, ²], gives: [true, false, false]}
  - {formula: "is_identifier(a, 'isbnn')", a: [1], error: "Did you mean 'isbn'?"}
  - {formula: "is_identifier(a, 'util')", a: [1], error: There is no kind of identifier}
