the most populated record, with its gaps filled:
  given: &people |
    cluster_id,id,system,updated,name,email,street,city
    7,a,shop,2024-03-01,Bob Finch,,,Hull
    3,b,shop,2023-01-15,Ida Voss,,,
    7,c,crm,2022-06-30,Robert Finch,,12 Alder Road,Leeds
    7,d,app,2023-11-20,Bob Finch,bob@example.com,,
  gives: |
    cluster_id,id,system,updated,name,email,street,city
    7,c,crm,2022-06-30,Robert Finch,bob@example.com,12 Alder Road,Leeds
    3,b,shop,2023-01-15,Ida Voss,,,

the newest record as it is:
  given: *people
  step: {keep: best_record, rank: {newest: updated}}
  gives: |
    cluster_id,id,system,updated,name,email,street,city
    7,a,shop,2024-03-01,Bob Finch,,,Hull
    3,b,shop,2023-01-15,Ida Voss,,,

a group comes from one record, and each value names its origin:
  given: *people
  step:
    rank: {newest: updated}
    groups: {address: {columns: [street, city]}}
    columns: {name: longest}
    origin: id
  more: {some: {type: transform, input: it, keep: [name, email, street, city, name_origin, email_origin, address_origin]}}
  gives:
    some: |
      name,email,street,city,name_origin,email_origin,address_origin
      Robert Finch,bob@example.com,,Hull,c,d,a
      Ida Voss,,,,b,,

the best value of each column:
  given: *people
  step: {keep: best_values, groups: {address: {columns: [street, city]}}, rank: {oldest: updated}}
  gives: |
    cluster_id,id,system,updated,name,email,street,city
    7,c,crm,2022-06-30,Bob Finch,bob@example.com,12 Alder Road,Leeds
    3,b,shop,2023-01-15,Ida Voss,,,

by the priority of sources, with others last:
  given: *people
  step: {keep: best_record, rank: {priority: {column: system, order: [APP, crm]}}}
  more: &ids {ids: {type: transform, input: it, keep: [id]}}
  gives: {ids: "id\nd\nb\n"}

by a formula, in which numbers are numbers, and then by the next ranking:
  given: "cluster_id,id,orders\n1,a,9\n1,b,10\n1,cc,10\n2,d,\n2,e,1\n"
  step: {keep: best_record, rank: [{highest: orders}, longest]}
  more: *ids
  gives: {ids: "id\ncc\ne\n"}

the lowest wins, and ties go to the first row:
  given: "cluster_id,id,errors\n1,a,3\n1,b,2\n1,c,2\n"
  step: {keep: best_record, rank: {lowest: errors * 1}}
  more: *ids
  gives: {ids: "id\nb\n"}

blank text is a gap, and rows without a key stay apart:
  given: "k,name,zip\n1,\" \",04101\n1,Ida,\n,Rex,\n,Jo,\n"
  step: {by: k}
  gives: "k,name,zip\n1,Ida,04101\n,Rex,\n,Jo,\n"

a date that is none:
  given: "cluster_id,updated\n1,2024-01-01\n1,yesterday\n"
  step: {rank: {newest: updated}}
  error: "'yesterday'"

a column in two groups:
  given: *people
  step: {groups: {a: {columns: [street, city]}, b: {columns: [city]}}}
  error: "The column 'city' is already in"

two rankings in one:
  given: *people
  step: {rank: {newest: updated, oldest: updated}}
  error: A ranking has one of

no cluster column:
  given: "name\nIda\n"
  error: "There is no column 'cluster_id'"
