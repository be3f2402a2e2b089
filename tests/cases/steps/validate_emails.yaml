format:
  given: |
    email
    info@gmail.com
    first.second-name@gmail.com
    first.name+tag@gmail.com
    name@info@gmail.com
    "name""not""right@test.com"
    another.test.com
    name@incorrect_domain.com
    com.domain@name
    "first_address@gmail.com, second_address@gmail.com"
  step: {column: email}
  gives: |
    email,email_valid
    info@gmail.com,true
    first.second-name@gmail.com,true
    first.name+tag@gmail.com,true
    name@info@gmail.com,false
    "name""not""right@test.com",false
    another.test.com,false
    name@incorrect_domain.com,false
    com.domain@name,false
    "first_address@gmail.com, second_address@gmail.com",false
missing, padded, international and reserved:
  given: "id,mail\n1,\n2, \n3,a@example.com \n4,jörg@bücher.example.de\n5,a@printer.LOCAL\n6,a..b@example.com\n"
  step: {column: mail, prefix: is_}
  gives: |
    id,mail,is_valid
    1,,
    2, ,
    3,a@example.com ,false
    4,jörg@bücher.example.de,true
    5,a@printer.LOCAL,false
    6,a..b@example.com,false
a setting of the other level:
  given: "email\nx\n"
  step: {column: email, allow_roles: true}
  error: "`allow_roles` needs `level: domain`"
a server that is no address:
  given: "email\nx\n"
  step: {column: email, level: domain, dns_server: "127.0.0.1:port"}
  error: is not an IP address
