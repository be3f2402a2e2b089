a query over two inputs:
  given:
    people: |
      id,name
      1,Ann
      2,Bob
    orders: |
      id,amount
      2,1.50
      1,2.00
      2,4.25
  step:
    inputs: [people, orders]
    query: select name, sum(amount) as total from people join orders using (id) group by name order by total desc
  gives: |
    name,total
    Bob,5.75
    Ann,2.00
rows keep their order, and codes their zeros:
  given: "zip,n\n90210,1\n04101,2\n"
  step: {inputs: {t: in}, query: "from t;"}
  gives: "zip,n\n90210,1\n04101,2\n"
a sum of integers stays exact:
  given: "n,x\n9007199254740993,a\n9223372036854775807,b\n"
  step: {inputs: {t: in}, query: select sum(n) as n from t}
  gives: "n\n9232379236109516800\n"
types rest on all the rows:
  given: "n,x\n1,a\n2,b\n2.5,c\n"
  step: {inputs: {t: in}, query: select sum(n) as n from t}
  gives: "n\n5.5\n"
columns that are meant without being named:
  given: "a,b\n1,x\n"
  step: {inputs: {t: in}, query: "select a, to_json(t) as j from t"}
  gives: "a,j\n1,\"{\"\"a\"\":1,\"\"b\"\":\"\"x\"\"}\"\n"
parameters are values, and the clock is the run's:
  parameters: {who: "x' or 'a'='a", n: 2}
  step: {query: "select ${who} as who, ${n} + 1 as n, current_date as d, now() as at, current_timestamp as again"}
  gives: "who,n,d,at,again\nx' or 'a'='a,3,2024-06-15,2024-06-15 12:30:00,2024-06-15 12:30:00\n"
a parameter inside quotes:
  parameters: {who: x}
  step: {query: "select 'a${who}'"}
  error: cannot stand inside quotes
an unknown column:
  given: "amount,b\n1,x\n"
  step: {inputs: {t: in}, query: select amont from t}
  error: [amont, amount]
an unknown table:
  given: "a,b\n1,x\n"
  step: {inputs: {orders: in}, query: from order_s}
  error: "Did you mean 'orders'?"
a value that fails:
  given: "a,b\n1,x\n"
  step: {inputs: {t: in}, query: "select b::integer from t"}
  error: Could not convert string 'x'
no file by its name:
  given: "a,b\n1,x\n"
  step: {query: "from 'in.csv'"}
  error: There is no input 'in.csv'
no file by a function:
  given: "a,b\n1,x\n"
  step: {query: "select (select content from read_text('in.csv'))"}
  error: cannot call 'read_text'
no second statement:
  step: {query: "select 1; select 2"}
  error: must be one SELECT
no writing:
  step: {query: "with a as (copy (select 1) to 'out.csv') select 1"}
  error: must be one SELECT
a closing semicolon and a remark:
  step: {query: "select 'é;' as a; -- that is all"}
  gives: "a\né;\n"
a pivot needs its values:
  given: "a,b\n1,x\n"
  step: {inputs: {t: in}, query: pivot t on b using sum(a)}
  error: A PIVOT must list its values
no time of day by the back door:
  step: {query: select uuidv7()}
  error: cannot call 'uuidv7'
numbers with a stray word are not sorted as text:
  given: &stray "amount,name,zip\n9,b,10001\n10,a,04101\nn/a,c,04101\n"
  step: {inputs: {t: in}, query: "from t where amount <> 'n/a' order by t.Amount"}
  error: ["'n/a' in column 'amount' is not a number", line 4]
nor is their greatest taken as text:
  given: *stray
  step: {inputs: {t: in}, query: select max(amount) over () from t}
  error: "'n/a' in column 'amount' is not a number"
nor are dates with two readings compared as text:
  given: "day,n\n03/04/2019,1\n01/05/2019,2\n"
  step: {inputs: {t: in}, query: "from t where day > '02/04/2019'"}
  error: whether the day or the month comes first
words, codes and what the query converts can be sorted:
  given: *stray
  step: {inputs: {t: in}, query: "select try_cast(amount as int) as amount, name from t order by zip, amount, name"}
  gives: "amount,name\n10,a\n,c\n9,b\n"
numbers that come out as text still sort as numbers:
  given: *stray
  step: {inputs: {t: in}, query: "select amount from t where amount <> 'n/a'"}
  more: {sorted: {type: sort, input: it, by: amount}}
  gives: {sorted: "amount\n9\n10\n"}
declared text stays text:
  given: {in: {text: "code,n\n9,1\n10,2\n", types: {code: text}}}
  step: {inputs: {t: in}, query: select code from t}
  more: {sorted: {type: sort, input: it, by: code}}
  gives: {sorted: "code\n10\n9\n"}
columns that differ only in case:
  given: "k,v\na,1\nA,2\n"
  more: {wide: {type: rows_to_columns, input: in, names_from: k, values_from: v}}
  step: {inputs: wide, query: from wide}
  error: SQL cannot tell apart the columns 'a' and 'A'
