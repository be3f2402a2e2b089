detects a title, the delimiter and spellings:
  given: |
    Sales report

    zip;price;day
    04101;1.234,50;03.04.2019
    90210;2,00;25.04.2019
  gives: |
    zip,price,day
    04101,1234.50,2019-04-03
    90210,2.00,2019-04-25
  notes: Passed over 2 lines
leading zeros in one column:
  given: "zip\n04101\n90210"
  gives: "zip\n04101\n90210\n"
a byte order mark:
  given: "\ufeffref;town\n1;Hull"
  gives: "ref,town\n1,Hull\n"
a skipped line is not parsed:
  given: "\"draft list\nk,v\nx,1"
  step: {skip_rows: 1}
  gives: "k,v\nx,1\n"
a later date settles the order:
  given: "d\n03/04/2019\n25/04/2019"
  gives: "d\n2019-04-03\n2019-04-25\n"
two readings stay text:
  given: "d,n\n03/04/2019,\"1,234\"\n05/06/2019,\"2,345\"\n"
  gives: "d,n\n03/04/2019,\"1,234\"\n05/06/2019,\"2,345\"\n"
  notes: "Read 'd', 'n' as text, since '03/04/2019' has two readings"
a locale settles them:
  given: "d,n\n03/04/2019,\"1,234\"\n"
  step: {locale: en-US}
  gives: "d,n\n2019-03-04,1234\n"
another locale:
  given: "d,n\n03/04/2019,\"1,234\"\n"
  step: {locale: de-DE}
  gives: "d,n\n2019-04-03,1.234\n"
one word keeps a column as written:
  given: "a;b\n1,50;25/04/2019\n2,50;26/04/2019\nn/a;soon\n"
  gives: "a,b\n\"1,50\",25/04/2019\n\"2,50\",26/04/2019\nn/a,soon\n"
as text:
  given: "a;b\n1,50;25/04/2019\n"
  step: {as_text: true}
  gives: "a,b\n\"1,50\",25/04/2019\n"
NA is text unless declared:
  given: "a,b\nNA,null\nNone,-\n"
  step: {null_markers: ["-"]}
  gives: "a,b\nNA,null\nNone,\n"
repeated and empty headings:
  given: "a,,a,A\n1,2,3,4\n"
  gives: "a,column_2,a_2,A\n1,2,3,4\n"
no header:
  given: "1,2\n3,4\n"
  step: {header: false}
  gives: "column_1,column_2\n1,2\n3,4\n"
empty lines go, bare delimiters stay:
  given: "a,b\n1,2\n\n,\n3,4\n\n"
  gives: "a,b\n1,2\n,\n3,4\n"
a gap in one column is a missing value:
  given: "a\n1\n2\n\n3\n\n"
  gives: "a\n1\n2\n\"\"\n3\n"
mixed line ends and breaks in quotes:
  given: "a,b\r\n1,\"x\r\ny\"\n2,z\r3,w\r\n"
  gives: "a,b\n1,\"x\r\ny\"\n2,z\n3,w\n"
single quotes:
  given: "'a','b'\n'x,y','z'\n"
  gives: "a,b\n\"x,y\",z\n"
a line that gains a field:
  given: "a,b\n1,2\n3,4\n5,6,7\n8,9,0\n"
  error: ["in.csv, line 4", has 3 fields]
a line that gains an empty field:
  given: "a,b\n1,2\n3,4\n5,6,\n"
  error: ["in.csv, line 4", has 3 fields]
a line that loses one:
  given: "a,b\n1,2\n3,4\n5\n6,7\n"
  error: ["in.csv, line 4", has 1 field]
an unclosed quote:
  given: "a,b\n1,2\n3,4\n5,\"x\n6,7\n"
  error: ["in.csv, line 4", not closed]
totals are not taken for data:
  given: "a,b\nx,1\ny,2\nTotal,3\n"
  error: "footer_rows: 1"
a footer:
  given: "a,b\nx,1\ny,2\n\nEnd of report\n"
  step: {footer_rows: 1}
  gives: "a,b\nx,1\ny,2\n"
declared types:
  given: "n,p,ok,d\n007,1.5,Y,20240131\n"
  step: {types: {n: integer, p: "decimal(6,2)", ok: boolean, d: {type: date, format: "%Y%m%d"}}}
  gives: "n,p,ok,d\n7,1.50,true,2024-01-31\n"
a value that does not fit its type:
  given: "n,x\n1,a\n2.6,b\n"
  step: {types: {n: integer}}
  error: ["in.csv, line 3", "'2.6' in column 'n'"]
a fixed date format refuses another:
  given: "d\n07/21/2023\n2023-08-02"
  step: {types: {d: {type: date, format: "%m/%d/%Y"}}}
  error: ["line 3", "'2023-08-02'"]
the rejected port:
  given: "n,x\n1,a\n2.6,b\n3\n\n4,\"open\n5,e\n"
  step: {types: {n: integer}}
  gives:
    it: "n,x\n1,a\n5,e\n"
    it.rejected: |
      line,text,reason
      3,"2.6,b",'2.6' in column 'n' does not fit the type integer.
      4,3,"The line has 1 field, but the table has 2."
      6,"4,""open",A quote is opened and not closed.
an empty file:
  given: ""
  error: ["in.csv, line 1", The file is empty]
a missing file:
  given: "a\n1\n"
  step: {file: inn.csv}
  error: ["inn.csv: The file does not exist", "Did you mean 'in.csv'?"]
a title with a comma above decimal commas:
  given: "Prices, March\nitem;price\npen;1,50\nink;12,25\n"
  gives: "item,price\npen,1.50\nink,12.25\n"
a title with a comma above several decimal commas:
  given: "Report for Hull, York\n\nnet;gross\n1,50;1,80\n12,25;14,70\n"
  gives: "net,gross\n1.50,1.80\n12.25,14.70\n"
every line is a row if line breaks are not allowed:
  given: "a,b\n1,\"open\n2,\"x,y\"\r\n3,shut\"\n4,\"last"
  step: {line_breaks: false}
  gives: "a,b\n1,open\n2,\"x,y\"\n3,\"shut\"\"\"\n4,last\n"
a rejected row keeps its text:
  given: "n;x\n1;a\nx;\ny;\"b\"\n"
  step: {types: {n: integer}}
  gives:
    it.rejected: |
      line,text,reason
      3,x;,'x' in column 'n' does not fit the type integer.
      4,"y;""b""",'y' in column 'n' does not fit the type integer.
spellings of a date:
  given: |
    a,b,c,d,e,f,g,h
    02-Jan-1970,04-January-1970,15.Dec.1970,15/Dec/1970,01-01-20,01-01-80,1970-12-15,12/15/2020
  gives: |
    a,b,c,d,e,f,g,h
    1970-01-02,1970-01-04,1970-12-15,1970-12-15,2020-01-01,1980-01-01,1970-12-15,2020-12-15
spellings of a datetime, all in one column:
  given: |
    d
    01-01-1970T12:34:56
    01-01-1970 12:34:56
    01-01-1970T12:34
    01-01-1970 12:34
    01-01-1970 1234
    01-01-1970 234
    01-01-1970T12:34:56.987
    01-01-1970T12:34:56.9
    01-01-1970T123456.987
  gives: |
    d
    1970-01-01 12:34:56
    1970-01-01 12:34:56
    1970-01-01 12:34:00
    1970-01-01 12:34:00
    1970-01-01 12:34:00
    1970-01-01 02:34:00
    1970-01-01 12:34:56.987
    1970-01-01 12:34:56.9
    1970-01-01 12:34:56.987
offsets are turned to UTC:
  given: |
    d
    01-01-1970T10:00:00Z
    01-01-1970 10:00:00+01:00
    01-01-1970 10:00:00+01:00[Europe/Paris]
    01-01-1970T10:00:00-01:00
    02-Jan-1990 12:01:02Z[UTC]
    01/01/2013 01:00:00+0300
    01/01/2013 01:00:00
    2024-03-31T00:30:00+05:30
  gives: |
    d
    1970-01-01 10:00:00
    1970-01-01 09:00:00
    1970-01-01 09:00:00
    1970-01-01 11:00:00
    1990-01-02 12:01:02
    2012-12-31 22:00:00
    2013-01-01 01:00:00
    2024-03-30 19:00:00
spellings of a time:
  given: "t\n1:02:03.004\n1:02:03\n10:02\n"
  step: {types: {t: time}}
  gives: "t\n01:02:03.004\n01:02:03\n10:02:00\n"
a locale does not fall back on another:
  given: "d\n10/28/2020\n"
  step: {locale: en-GB, types: {d: date}}
  error: ["line 2", "'10/28/2020'"]
two-digit years lie within fifty years of the run:
  given: "d\n25/12/73\n25/12/74\n"
  gives: "d\n2073-12-25\n1974-12-25\n"
  notes: ["Read 'd' as dates from 1974 to 2073"]
nobody is born after the run:
  given: "custDob,dateOfBirth,ADOBE,next_birthday\n25/04/65,25/04/24,25/04/65,25/04/25\n"
  gives: "custDob,dateOfBirth,ADOBE,next_birthday\n1965-04-25,2024-04-25,2065-04-25,2025-04-25\n"
nor in a formula:
  given: "dob\n25/04/68\n"
  step: {as_text: true}
  more: {read: {type: transform, input: it, set: {a: "date(dob, '%d/%m/%y')", b: try_date(trim(dob))}}}
  gives: {read: "dob,a,b\n25/04/68,1968-04-25,1968-04-25\n"}
a watershed that is given holds for births too:
  given: "born\n25/04/65\n"
  step: {watershed: 50}
  gives: "born\n2065-04-25\n"
IP addresses are no numbers, and grouped thousands are pointed out:
  given: "ip,n\n192.168.100.101,\"1,250,000\"\n10.100.200.102,7\n"
  gives: "ip,n\n192.168.100.101,1250000\n10.100.200.102,7\n"
  notes: ["Read 'n' as numbers with grouped thousands"]
a floating watershed:
  given: "d\n25/12/24\n25/12/25\n"
  step: {watershed: 99}
  gives: "d\n2024-12-25\n1925-12-25\n"
a fixed watershed:
  given: "d,e\n25/12/29,291225\n25/12/30,301225\n"
  step: {watershed: 1930, types: {e: {type: date, format: "%y%m%d"}}}
  gives: "d,e\n2029-12-25,2029-12-25\n1930-12-25,1930-12-25\n"
a watershed that is neither:
  given: "d\n25/12/29\n"
  step: {watershed: 130}
  error: a year of four digits
a space after each delimiter:
  given: "id, name, town\n1, Li, Hull\n2,\"Smith, Ann\", \"York\"\n"
  gives: "id,name,town\n1,Li,Hull\n2,\"Smith, Ann\",York\n"
spaces in quotes are kept:
  given: "\"id\",\"name\"\n\"1\",\" Smith, Ann\"\n"
  gives: "id,name\n1,\" Smith, Ann\"\n"
other spellings of a negative number:
  given: "a|b|c|note\n1.50|2,50|7|(1)\n2.00|3,00|8|(2)\n(1,234.75)|1.234,75-|−9|3-\n"
  gives: "a,b,c,note\n1.50,2.50,7,(1)\n2.00,3.00,8,(2)\n-1234.75,-1234.75,-9,3-\n"
negatives in brackets count in a sum:
  given: "n\n10.00\n5.00\n(3.75)\n"
  more:
    total: {type: group, input: it, aggregates: {n: sum(n)}}
  gives:
    total: "n\n11.25\n"
a title with as many fields as the table:
  given: "Customers, March\n\nid,name\n1,Ann\n2,Bob\n"
  gives: "id,name\n1,Ann\n2,Bob\n"
comments with as many fields as the table:
  given: "# made by hand\n# on Monday, at noon\na,b\n1,2\n"
  gives: "a,b\n1,2\n"
a line that may be a title or the header:
  given: "Customers, March\nid,name\n1,Ann\n2,Bob\n"
  error: ["in.csv, line 1", "`skip_rows: 1` for a title"]
a header that alone has spaces:
  given: "id, name\n1,Ann\n2,Bob\n"
  gives: "id, name\n1,Ann\n2,Bob\n"
a rare delimiter:
  given: "a~b\n1~x\n2~y\n"
  gives: "a,b\n1,x\n2,y\n"
a rare delimiter only in values:
  given: "power\nx^2\ny^3\n"
  gives: "power\nx^2\ny^3\n"
two byte order marks, and the end mark of DOS:
  given: "\ufeff\ufeffa,b\r\n1,2\r\n3,4\r\n\x1a"
  gives: "a,b\n1,2\n3,4\n"
a line of spaces in one column is a missing value:
  given: "a\n1\n2\n  \n3\n"
  gives: "a\n1\n2\n\"\"\n3\n"
lineage of a file:
  given: "a\nx\ny\n"
  step: {lineage: [file, line]}
  gives: "a,source_file,source_line\nx,in.csv,2\ny,in.csv,3\n"
a file has no batch:
  given: "a\nx\n"
  step: {lineage: batch}
  error: Only the rows of a dataset have a 'batch'
a dataset's batches, with their lineage:
  datasets: {d: ["a,b\nx,1\ny,2\n", "Title\n\nB,A\n3,\"z\nz\"\n\n4,w\n"]}
  step: {dataset: d, lineage: [line, batch, loaded_at]}
  gives: |
    a,b,source_line,source_batch,source_loaded_at
    x,1,2,1,2024-06-15 12:30:00
    y,2,3,1,2024-06-15 12:30:00
    "z
    z",3,4,2,2024-06-15 12:30:00
    w,4,7,2,2024-06-15 12:30:00
the last batches:
  datasets: {d: ["a\n1\n", "a\n2\n", "a\n3\n"]}
  step: {dataset: d, batches: {last: 2}}
  gives: "a\n2\n3\n"
a dataset's numbers stay as written, and sort as numbers:
  datasets: {d: ["v\n10.5\n1.10\n", "v\n1.1\n9\n", "v\n2.1255\n"]}
  step: {dataset: d}
  more:
    sorted: {type: sort, input: it, by: v}
    total: {type: group, input: it, aggregates: {sum: sum(v)}}
  gives: {it: "v\n10.5\n1.10\n1.1\n9\n2.1255\n", sorted: "v\n1.10\n1.1\n2.1255\n9\n10.5\n", total: "sum\n23.8255\n"}
a dataset's ambiguous dates ask for the locale:
  datasets: {d: "d\n03/04/2019\n"}
  step: {dataset: d, types: {d: date}}
  error: ["'03/04/2019' in column 'd' leaves open", locale]
and take it:
  datasets: {d: "d\n03/04/2019\n"}
  step: {dataset: d, types: {d: date}, locale: en-GB}
  gives: "d\n2019-04-03\n"
a stray word among a dataset's numbers stops a sort:
  datasets: {d: "n\n10\n9\nn/a\n"}
  step: {dataset: d}
  more: {sorted: {type: sort, input: it, by: n}}
  ports: [sorted]
  error: "'n/a' in column 'n' is not a number"
a file's setting on a dataset:
  datasets: {d: "a\n1\n"}
  step: {dataset: d, delimiter: ";"}
  error: "`delimiter` does not apply to a source that reads a dataset"
an unknown dataset:
  datasets: {orders: "a\n1\n"}
  step: {dataset: order}
  error: Did you mean 'orders'?
deleting must be allowed:
  datasets: {d: "a\n1\n"}
  step: {dataset: d, delete_batches: true}
  error: does not let runs delete its batches
lineage over several files:
  given: "Title of it\n\na;b\n1;\"x\ny\"\n\n2;z\n"
  files: {in2.csv: "b,a\nw,3\n"}
  step: {file: in*.csv, lineage: [file, sheet, line]}
  gives: "a,b,source_file,source_sheet,source_line\n1,\"x\ny\",in.csv,,4\n2,z,in.csv,,7\n3,w,in2.csv,,2\n"
lineage does not replace a column:
  given: "a,Source_Line\n1,2\n"
  step: {lineage: line}
  error: cannot add the column 'Source_Line'
a declared time is not cut to the microsecond:
  given: "t\n2020-01-01 10:00:00.1234560\n2020-01-01 10:00:00.1234567\n"
  step: {types: {t: datetime}}
  error: ["line 3", "'2020-01-01 10:00:00.1234567' in column 't'"]
