the figures, formats and placeholders of each column:
  given: |
    id,age,postcode
    1,34,04101
    2,n/a,10115
    3,36,1011
    4,,10115
  more:
    some: {type: group, input: it, by: [column, type, missing, distinct, completeness, min, max, mean]}
  gives:
    some: |
      column,type,missing,distinct,completeness,min,max,mean
      age,integer,1,3,0.75,34,36,35.0
      id,integer,0,4,1.0,1,4,2.5
      postcode,text,0,3,1.0,04101,10115,
    it.placeholders: |
      column,value,rows,share
      age,n/a,1,0.3333333333333333
    it.formats: |
      column,format,example,rows,share
      id,9,1,4,1.0
      age,99,34,2,0.6666666666666666
      age,a/a,n/a,1,0.3333333333333333
      postcode,99999,04101,3,0.75
      postcode,9999,1011,1,0.25
    it.keys: |
      column,second_column
      id,
ties go to the first in code point order:
  given: "v\nb\na\nc\nc\nB\nb\n"
  step: {top: 2}
  gives:
    it.values: |
      column,common,rank,value,rows,share
      v,most,1,b,2,0.3333333333333333
      v,most,2,c,2,0.3333333333333333
      v,least,1,B,1,0.16666666666666666
      v,least,2,a,1,0.16666666666666666
outliers have a bin of their own:
  given: "n\n1\n2\n2\n3\n3\n4\n500\n"
  gives:
    it.outliers: "column,side,value,rows\nn,high,500,1\n"
    it.histogram: |
      column,of,start,end,rows
      n,value,1,2,1
      n,value,2,3,2
      n,value,3,4,2
      n,value,4,5,1
      n,value,5,6,0
      n,value,6,,1
a pair is a key where no column is:
  given: "order,line,note\n1,1,x\n1,2,x\n2,1,y\n2,2,y\n"
  gives: {it.keys: "column,second_column\norder,line\nline,note\n"}
broken down, with missing as a part of its own:
  given: "file,v\nb,1\na,2\na,\n,7\nb,3\n"
  step: {by: file}
  more:
    some: {type: group, input: it, by: [file, column, rows, missing, mean]}
  gives:
    some: "file,column,rows,missing,mean\na,v,2,1,2.0\nb,v,2,0,2.0\n,v,1,0,7.0\n"
    it.keys: "file,column,second_column\nb,v,\n"
local spellings are read, and shown as written:
  given: "day;amount\n31.12.2020;1.234,50\n01.02.2021;-3,00\nsoon;10\n"
  more:
    some: {type: group, input: it, by: [column, type, min, max, most_common]}
  gives:
    some: |
      column,type,min,max,most_common
      amount,decimal,-3.00,1234.50,"-3,00"
      day,date,2020-12-31,2021-02-01,01.02.2021
dates with two readings stay text:
  given: "day\n03/04/2019\n05/06/2019\n"
  more: {some: {type: group, input: it, by: [type, commonest_format]}}
  gives: {some: "type,commonest_format\ntext,99/99/9999\n"}
as text:
  given: "n\n9\n10\n"
  step: {as_text: true}
  more: {some: {type: group, input: it, by: [type, min, max, integer_share]}}
  gives: {some: "type,min,max,integer_share\ntext,10,9,1.0\n"}
no rows:
  given: "a,b\n"
  more: {some: {type: group, input: it, by: [column, type, rows, distinct, completeness]}}
  gives:
    some: "column,type,rows,distinct,completeness\na,missing,0,0,\nb,missing,0,0,\n"
    it.rules: "column,group,name,check,description\n"
rules are saved as a workflow:
  given: "id\na\nb\n"
  step: {save_rules: {file: rules.yaml}}
  writes:
    rules.yaml: |
      # Suggested by a profile. Keep the rules that say what you expect of the data.
      steps:
        rows:
          type: source
        rules:
          type: validate
          input: rows
          groups:
            - name: completeness
              description: Values that should be there.
              fail_threshold: 95%
            - name: uniqueness
              description: Keys that should not repeat.
              fail_threshold: 95%
          rules:
            - name: id_present
              group: completeness
              check: id is not null
              description: id has a value.
            - name: id_unique
              group: uniqueness
              check: is_unique(id)
              description: id is unique.
saved rules replace no file unasked:
  given: "id\na\nb\n"
  files: {rules.yaml: mine}
  step: {save_rules: {file: rules.yaml}}
  error: [rules.yaml, exists]
an unknown column:
  given: "age\n1\n"
  step: {columns: [aeg]}
  error: There is no column 'aeg'
no rows to break down:
  given: "a,b\n"
  step: {by: a}
  gives: {it.keys: "a,column,second_column\n"}
a breakdown column with the name of a figure is renamed:
  given: "column,v\nx,1\nx,2\n"
  step: {by: column}
  gives: {it.keys: "column_2,column,second_column\nx,v,\n"}
the edges of bins sort as numbers:
  given: "n,m\n9,a\n10,b\n11,c\n"
  step: {columns: n}
  more: {sorted: {type: sort, input: it.histogram, by: start}}
  gives: {sorted: "column,of,start,end,rows\nn,value,9,10,1\nn,value,10,11,1\nn,value,11,12,1\n"}
