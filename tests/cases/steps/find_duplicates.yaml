with no settings but the id:
  given: &people |
    id,name,born,street,phone
    1,Robert Finch,1971-03-09,12 Alder Road,07700 900123
    2,Mary Finch,1973-11-30,12 Alder Road,07700 900123
    3,"FINCH, Mr Bob",09/03/1971,12 Alder Rd.,+44 7700 900123
    4,Ida Voss,1984-05-14,3 Quay Street,
    5,ida voss,14 May 1984,3 Quay St,n/a
    6,Rex Cole,1990-07-21,88 Mill Lane,07700 900456
  step: {id: id}
  gives: |
    id,name,born,street,phone,cluster_id,match_level
    1,Robert Finch,1971-03-09,12 Alder Road,07700 900123,1,probable
    2,Mary Finch,1973-11-30,12 Alder Road,07700 900123,2,none
    3,"FINCH, Mr Bob",09/03/1971,12 Alder Rd.,+44 7700 900123,1,probable
    4,Ida Voss,1984-05-14,3 Quay Street,,3,exact
    5,ida voss,14 May 1984,3 Quay St,n/a,3,exact
    6,Rex Cole,1990-07-21,88 Mill Lane,07700 900456,4,none
  notes: [Matched people by, 4 rows are in 2 clusters]

households:
  given: *people
  step: {id: id, match: households}
  more: &ids {ids: {type: transform, input: it, keep: [id, cluster_id]}}
  gives: {ids: "id,cluster_id\n1,1\n2,1\n3,1\n4,2\n5,2\n6,3\n"}

organisations, whose branches stay apart:
  given: |
    id,company,address,city
    1,The Harbour Bakery Ltd,4 Dock Street,Hull
    2,Harbour Bakery Limited,4 Dock St,Hull
    3,Harbour Bakery Ltd,190 Queens Avenue,Leeds
    4,Pike & Sons Plumbing,4 Dock Street,Hull
    5,Pike and Sons Plumbng,4 Dock Street,Hull
  step: {id: id}
  more: *ids
  gives: {ids: "id,cluster_id\n1,1\n2,1\n3,2\n4,3\n5,3\n"}

swapped names, and a date in parts:
  given: |
    id,first_name,last_name,birth_year,birth_month,birth_day
    1,Amara,Okafor,1980,3,4
    2,Okafor,Amara,1980,Mar,04
    3,Tom,Okafor,1955,8,19
  step: {id: id}
  more: *ids
  gives: {ids: "id,cluster_id\n1,1\n2,1\n3,2\n"}

a record that fits two people joins one, and does not chain them:
  given: |
    id,first_name,last_name,dob,street,email
    1,Anna,Quill,1960-02-03,5 Fen Road,
    2,Peter,Quill,1988-10-12,5 Fen Road,quills@example.com
    3,Anna,Quill,1960-02-03,5 Fen Road,quills@example.com
    4,,Quill,,5 Fen Road,quills@example.com
  step: {id: id}
  more: {ids: {type: filter, input: some, where: id < 4}, some: {type: transform, input: it, keep: [id, cluster_id]}}
  gives: {ids: "id,cluster_id\n1,1\n2,2\n3,1\n"}

twins, and a son who is named after his father:
  given: |
    id,name,dob,address
    1,Anna Quill,1990-02-03,5 Fen Road
    2,Mary Quill,1990-02-03,5 Fen Road
    3,John Pike,1960-02-03,7 Oak Street
    4,John Pike,1991-07-13,7 Oak Street
    5,Tom Lee Sr,,2 Elm Row
    6,"Lee, Tom, Jr.",,2 Elm Row
  step: {id: id}
  more: *ids
  gives: {ids: "id,cluster_id\n1,1\n2,2\n3,3\n4,4\n5,5\n6,6\n"}

somebody who has moved, and somebody else of that name:
  given: |
    id,name,dob,address,city
    1,John Quill,1960-02-03,5 Fen Road,Hull
    2,John Quill,1960-02-03,9 Elm Street,Leeds
    3,John Quill,1985-11-20,7 Oak Street,York
  step: {id: id}
  more: *ids
  gives: {ids: "id,cluster_id\n1,1\n2,1\n3,2\n"}

an impossible date that two rows share:
  given: "name,dob\nIda Voss,1984-15-40\nRex Cole,1984-15-40\n"
  gives: "name,dob,cluster_id,match_level\nIda Voss,1984-15-40,1,none\nRex Cole,1984-15-40,2,none\n"

placeholders are no evidence:
  given: "name,postcode\nIda Voss,unknown\nRex Cole,unknown\n"
  gives: "name,postcode,cluster_id,match_level\nIda Voss,unknown,1,none\nRex Cole,unknown,2,none\n"

rows that say nothing are not each other's duplicates:
  given: "id,name,email\n1,n/a,none@example.com\n2,n/a,none@example.com\n3,Ida Voss,ida@example.com\n"
  step: {id: id}
  more: *ids
  gives: {ids: "id,cluster_id\n1,1\n2,2\n3,3\n"}

no rows:
  given: "id,name\n"
  step: {id: id}
  gives: "id,name,cluster_id,match_level\n"

only across sources, each with ids of its own:
  given: |
    system,id,name,email
    crm,1,Ida Voss,ida.voss@example.com
    crm,2,Rex Cole,rex.cole@example.com
    crm,3,Rex Cole,rex.cole@example.com
    shop,1,Ida Voss,ida.voss@example.com
  step: {id: id, source: system, across_sources: true}
  more: {ids: {type: transform, input: it, keep: [cluster_id, match_level]}}
  gives: {ids: "cluster_id,match_level\n1,exact\n2,none\n3,none\n1,exact\n"}

rules:
  given: |
    id,name,email,passport
    1,Ida Voss,ida@example.com,
    2,Jo Marsh,ida@example.com,
    3,Rex Cole,rex@example.com,55012345
    4,Rex Cole,rex@example.com,55012346
  step: {id: id, always_same: [email], never_same: identifier}
  more: *ids
  gives: {ids: "id,cluster_id\n1,1\n2,1\n3,2\n4,3\n"}

a role and a blocking key that are given:
  given: "id,x,y\n1,Ida Voss,HU1 1AA\n2,Ida Vos,HU1 1AA\n3,Rex Cole,LS2 7EE\n4,Rex Cole,LS2 7EF\n"
  step: {id: id, roles: {x: full_name}, blocking: [postcode]}
  more: *ids
  gives: {ids: "id,cluster_id\n1,1\n2,1\n3,2\n4,3\n"}

the pairs are explained by the weights that are given:
  given: "id,surname,email\na,Voss,ida@example.com\nb,Vos,ida@example.com\nc,Voss,\n"
  step:
    id: id
    roles: {surname: family_name, email: email}
    priors: {same: -5}
    elements:
      family_name: {weights: {same: {exact: 4, typo: 2}}}
      email: {comparison: exact, weights: {same: {exact: 10}}}
    blocking: [email, family_name]
  gives:
    it.pairs: |
      left_id,right_id,cluster_id,match_level,probability,looks_like,family_name,email
      a,b,1,probable,0.9922,same,typo +2.0,exact +10.0
      a,c,,none,0.3333,strangers,exact +4.0,missing

columns keep their types and spellings:
  given: {text: "name,born,paid\nIda Voss,14.05.1984,\"1,50\"\nIda Voss,14.05.1984,\"2,25\"\n", types: {born: date}}
  more: {sum: {type: group, input: it, by: [cluster_id, born], aggregates: {paid: sum(paid)}}}
  gives: {sum: "cluster_id,born,paid\n1,1984-05-14,3.75\n"}

no usable column:
  given: "id,amount,created_at\n1,10.50,2024-01-01 10:00\n2,10.50,2024-01-01 10:00\n"
  step: {id: id}
  error: [No column can show which rows are duplicates, "'amount'", roles]

a repeated id:
  given: "id,name\n7,Ida Voss\n8,Rex Cole\n7,Jo Marsh\n"
  step: {id: id}
  error: "The id '7' is in rows 1 and 3 of column 'id'"

a missing id:
  given: "id,name\n7,Ida Voss\n,Rex Cole\n"
  step: {id: id}
  error: "The column 'id' has no id in row 2"

an unknown element:
  given: *people
  step: {blocking: [[famly_name]]}
  error: ["There is no element 'famly_name'", "Did you mean 'family_name'?"]

a column that is already there:
  given: "name,cluster_id\nIda Voss,1\n"
  error: ["There already is a column 'cluster_id'", prefix]

across sources needs them:
  given: *people
  step: {across_sources: true}
  error: "`across_sources` needs `source`"
an earlier result is no evidence:
  given: "id,name,street,cluster_id,match_level\n1,Ida Voss,3 Quay St,1,exact\n2,Ida Voss,3 Quay St,1,exact\n3,Rex Cole,8 Mill Lane,2,none\n"
  step: {id: id, prefix: new_}
  more: {ids: {type: transform, input: it, keep: [new_cluster_id]}}
  gives: {ids: "new_cluster_id\n1\n1\n2\n"}
  notes: ["Left out cluster_id, match_level"]
