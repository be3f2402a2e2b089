writes CSV:
  given: |
    zip;price;day
    04101;1,50;25.04.2019
  step: {file: result.csv}
  writes:
    result.csv: |
      zip,price,day
      04101,1.50,2019-04-25
JSON has types:
  given: &typed "zip,n,price,ok,at,note\n04101,1,0.10,true,2024-01-31 10:00:00,\"a \"\"b\"\"\nc\"\n90210,,12345678901234567890.12,FALSE,,é\n"
  step: {file: result.json}
  writes:
    result.json: |
      [
      {"zip":"04101","n":1,"price":0.10,"ok":true,"at":"2024-01-31T10:00:00","note":"a \"b\"\nc"},
      {"zip":"90210","n":null,"price":12345678901234567890.12,"ok":false,"at":null,"note":"é"}
      ]
JSON Lines:
  given: "a,b\n1,x\n2,y\n"
  step: {file: result.jsonl}
  writes: {result.jsonl: "{\"a\":1,\"b\":\"x\"}\n{\"a\":2,\"b\":\"y\"}\n"}
empty JSON:
  given: "a,b\n"
  step: {file: result.json}
  writes: {result.json: "[]\n"}
tabs, without a header:
  given: "a,b\n\"x\ty\",2\n"
  step: {file: result.tsv, header: false}
  writes: {result.tsv: "\"x\ty\"\t2\n"}
formulas are defused and counted:
  given: &formulas "=a,b\nok,=1+1\n+44 20 7946 0000,-5\n@ann,+SUM(A1)\n -2+cmd|x,x\n"
  step: {file: result.csv}
  writes: {result.csv: "'=a,b\nok,'=1+1\n+44 20 7946 0000,-5\n@ann,'+SUM(A1)\n' -2+cmd|x,x\n"}
  notes: 4 cells
unless the file is for a machine:
  given: *formulas
  step: {file: result.csv, exact: true}
  writes: {result.csv: *formulas}
database style:
  given: &names "firstName,Post code,TOTAL_DUE\nx,y,z\n"
  step: {file: result.csv, column_style: database}
  writes: {result.csv: "FIRST_NAME,POST_CODE,TOTAL_DUE\nx,y,z\n"}
lower style:
  given: *names
  step: {file: result.csv, column_style: lower}
  writes: {result.csv: "firstname,post code,total_due\nx,y,z\n"}
upper style:
  given: *names
  step: {file: result.csv, column_style: upper}
  writes: {result.csv: "FIRSTNAME,POST CODE,TOTAL_DUE\nx,y,z\n"}
humanized style:
  given: *names
  step: {file: result.csv, column_style: humanized}
  writes: {result.csv: "Firstname,Post code,Total due\nx,y,z\n"}
a style must not merge names:
  given: "a,A\n1,2\n"
  step: {file: result.csv, column_style: upper}
  error: would both become 'A'
does not overwrite:
  given: "a,b\n1,2\n"
  step: {file: in.csv}
  error: The file exists
a character that the character set lacks:
  given: "a,b\n1,x\n2,Łódź\n"
  step: {file: out.csv, encoding: latin-1}
  error: ["Line 3", "'Ł'"]
a password where none is possible:
  given: "a\n1\n"
  files: {password.txt: "sesame\n"}
  step: {file: out.csv.gz, password: {file: password.txt}}
  error: no format that can have a password
a password that is not there:
  given: "a\n1\n"
  step: {file: out.csv.aes, password: {env: NO_SUCH_VARIABLE}}
  error: "'NO_SUCH_VARIABLE' is empty or not set"
