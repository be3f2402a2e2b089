one country:
  given: |
    name,phone
    Ann,(201) 555-0123
    Bob,+44 7400 123456
    Cy,555-0123
    Di,
  step: {column: phone, country: US, checks: [valid, valid_for_region, possible]}
  gives: |
    name,phone,phone_valid,phone_valid_for_region,phone_possible,phone_country,phone_type,phone_e164
    Ann,(201) 555-0123,true,true,true,US,fixed_line_or_mobile,+12015550123
    Bob,+44 7400 123456,true,false,true,GB,mobile,+447400123456
    Cy,555-0123,false,false,true,,,
    Di,,,,,,,
opposites:
  given: "id,tel\n1,020 7946 0958\n2,n/a\n3,\n4, \n5,+33 1 23 45 67 89\n"
  step: {column: TEL, country: United Kingdom, checks: [invalid, invalid_for_region, not_possible], details: []}
  gives: |
    id,tel,tel_invalid,tel_invalid_for_region,tel_not_possible
    1,020 7946 0958,false,false,false
    2,n/a,true,true,true
    3,,,,
    4, ,,,
    5,+33 1 23 45 67 89,false,true,false
a column of codes and names:
  given: |
    phone,country
    0412 345 678,AU
    030 123456,deu
    01 23 45 67 89 ext. 12,France
    1-800-FLOWERS,U.S.A.
    +39 02 1234 5678,
    020 7946 0958,Narnia
  step: {column: phone, country_column: country, details: e164, prefix: ""}
  gives: |
    phone,country,valid,e164
    0412 345 678,AU,true,+61412345678
    030 123456,deu,true,+4930123456
    01 23 45 67 89 ext. 12,France,true,+33123456789
    1-800-FLOWERS,U.S.A.,true,+18003569377
    +39 02 1234 5678,,true,+390212345678
    020 7946 0958,Narnia,false,
  notes: missing or unknown for 1 phone number
stored as numbers:
  given: {text: "phone\n2015550123\n", types: {phone: float}}
  step: {column: phone, country: US, checks: [], details: e164}
  gives: "phone,phone_e164\n2015550123.0,+12015550123\n"
no rows:
  given: "id,phone\n"
  step: {column: phone, country: "NO", details: []}
  gives: "id,phone,phone_valid\n"
an unknown country:
  given: "phone,land\n1,GB\n"
  step: {column: phone, country: land}
  error: ["no country 'land'", country_column]
no country:
  given: "phone\n1\n"
  step: {column: phone}
  error: Either `country` or `country_column`
a name that is taken:
  given: "phone,Phone_Type\n1,home\n"
  step: {column: phone, country: US}
  error: ["already is a column 'Phone_Type'", prefix]
