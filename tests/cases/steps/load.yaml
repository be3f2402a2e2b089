a second batch, saved another way:
  datasets: {orders: "id,day,total\n1,25/04/2024,9.50\n"}
  given: "ID;Total;Day\n2;1.234,50;03/05/2024\n"
  step: {dataset: orders}
  holds: {orders: "id,day,total\n1,2024-04-25,9.50\n2,2024-05-03,1234.50\n"}
  notes: read as in the earlier batches
no value changes:
  given: &odd |
    code,version,big,float,mixed,word
    007,1.1,12345678901234567890,1e5,1,NA
    8,1.10,1,2.50,x,null
    +9,10,2,3,2.0, padded
  step: {dataset: d}
  holds: {d: *odd}
uneven places that show only late:
  given: &late "n,m\n1.50,1.5\n2.25,2.5\n3.5,3.125\n"
  step: {dataset: d}
  holds: {d: *late}
the same file is not doubled:
  datasets: {d: "a\n1\n"}
  given: "a\n1\n"
  step: {dataset: d}
  holds: {d: "a\n1\n"}
  notes: already batch 1
unless that is asked for:
  datasets: {d: "a\n1\n"}
  given: "a\n1\n"
  step: {dataset: d, again: true}
  holds: {d: "a\n1\n1\n"}
a text column stays text:
  datasets: {d: "zip,note\n04101,x\n"}
  given: "zip,note\n12345,\"1,5\"\n"
  step: {dataset: d}
  holds: {d: "zip,note\n04101,x\n12345,\"1,5\"\n"}
a column that was empty takes its type later, and may be empty again:
  datasets: {d: ["a,b\n1,\n", "a,b\n2,2024-01-31\n"]}
  given: "a,b\n3,\n"
  step: {dataset: d}
  holds: {d: "a,b\n1,\n2,2024-01-31\n3,\n"}
a point is read as the earlier batches proved it:
  datasets: {d: "n;x\n1.234,5;a\n"}
  given: "n;x\n2.500;b\n"
  step: {dataset: d}
  holds: {d: "n,x\n1234.5,a\n2500,b\n"}
but not in a file with no sign of their spelling:
  datasets: {d: "n;x\n1.234,5;a\n"}
  given: "n,x\n2.500,b\n"
  step: {dataset: d}
  error: ["'2.500' in column 'n' may have a decimal mark", locale]
a date that no batch has settled is never guessed:
  datasets: {d: "d\n2024-01-31\n"}
  given: "d\n03/04/2024\n"
  step: {dataset: d}
  error: ["'03/04/2024' in column 'd' leaves open", locale]
nor one that the batches have spelled both ways:
  datasets: {d: ["d\n25/04/2024\n", "d\n04/26/2024\n"]}
  given: "d\n03/04/2024\n"
  step: {dataset: d}
  error: leaves open
a first ambiguous date stays text:
  given: "d\n03/04/2024\n"
  step: {dataset: d}
  holds: {d: "d\n03/04/2024\n"}
  notes: kept as text, since '03/04/2024' has two readings
a word among integers waits for a decision:
  datasets: {d: "n\n1\n"}
  given: "n\n2\n3\nn/a\n"
  step: {dataset: d}
  error: ["in.csv, line 4", "Retyped: 'n' (integer → text)", "'n/a' in column 'n' does not fit"]
so does a fraction:
  datasets: {d: "n\n1\n"}
  given: "n\n2\n2.5\n"
  step: {dataset: d}
  error: ["(integer → decimal)", "'2.5' in column 'n'"]
and a leading zero:
  datasets: {d: "n\n1\n"}
  given: "n\n2\n007\n"
  step: {dataset: d}
  error: ["(integer → text)", "'007' in column 'n'"]
and a day that does not exist:
  datasets: {d: "d\n2024-01-31\n"}
  given: "d\n2024-02-01\n2024-02-30\n"
  step: {dataset: d}
  error: ["line 3", "(date → text)", "'2024-02-30'"]
accepting widens the types and keeps a lost column:
  datasets: {d: "n,d,b,gone\n1,2024-01-31,true,x\n"}
  given: "n,d,b,new\n2.50,2024-02-01 10:00,maybe,y\n"
  step: {dataset: d, accept: true}
  holds: {d: "n,d,b,gone,new\n1,2024-01-31 00:00:00,true,x,\n2.50,2024-02-01 10:00:00,maybe,,y\n"}
a decision for each column:
  datasets: {d: "a,b,c\n1,2,3\n"}
  given: "a,x,y\n4,5,6\n"
  step: {dataset: d, accept: x, exclude: [y, b], optional: c}
  holds: {d: "a,c,x\n1,3,\n4,,5\n"}
half a decision:
  datasets: {d: "a\n1\n"}
  given: "a,x,y\n4,5,6\n"
  step: {dataset: d, accept: x}
  error: "New: 'y' (integer)."
a misspelt decision:
  given: "name,b\n1,2\n"
  step: {dataset: d, exclude: nmae}
  error: Did you mean 'name'?
rejected lines:
  given: "a,b\n1,2\nx,3\n"
  step: {dataset: d, types: {a: integer}}
  gives: {it.rejected: "line,text,reason\n3,\"x,3\",'x' in column 'a' does not fit the type integer.\n"}
  holds: {d: "a,b\n1,2\n"}
headings that Parquet or lineage could confuse:
  given: "a,A,source_line,file_row_number\n1,2,3,4\n\n5,6,7,8\n"
  step: {dataset: d}
  holds: {d: "a,A,source_line,file_row_number\n1,2,3,4\n5,6,7,8\n"}
only a header:
  datasets: {d: "a,b\n1,x\n"}
  given: "a,b\n"
  step: {dataset: d}
  holds: {d: "a,b\n1,x\n"}
