by rules on the indicators:
  given: "name,age,orders\nAnn,18,12\nBob,9,0\nCy,,30\nDi,,1\n"
  labels:
    members: |
      - {label: adult, conditions: {column: age, operator: ">=", value: 18}}
      - {label: minor, conditions: {column: age, operator: "<", value: 18}}
      - {label: loyal, conditions: {column: orders, operator: ">", value: 10}}
  step: {indicators: [age, orders], rules: members}
  gives: "name,age,orders,labels\nAnn,18,12,\"adult, loyal\"\nBob,9,0,minor\nCy,,30,loyal\nDi,,1,\n"
  notes: "Applied 3 rules, from version 1 of 'members'."
without rules nothing is calculated:
  given: "name,age\nAnn,unknown\n"
  step: {indicators: age, rules: members}
  gives: "name,age,labels\nAnn,unknown,\n"
  notes: nothing was calculated
two rules for one label, and values as a form sends them:
  given: "zip,spent,day\n04101,0.30,2024-01-05\n4101,0.10,2023-01-01\n90210,0.10,2024-02-01\n"
  labels:
    members: |
      - {label: near, conditions: {column: ZIP, operator: in, value: ["04101"]}}
      - {label: near, conditions: {column: spent, operator: "=", value: "0.3"}}
      - label: either
        combine: or
        conditions: [{column: spent, operator: in_range, value: [0.2, 0.3]}, {column: day, operator: ">", value: "2024-01-31"}]
  step: {indicators: [zip, spent, day], rules: Members, column: kind}
  gives: "zip,spent,day,kind\n04101,0.30,2024-01-05,\"near, either\"\n4101,0.10,2023-01-01,\n90210,0.10,2024-02-01,either\n"
a rule can test only indicators:
  given: "age,health\n18,poor\n"
  labels: {members: "[{label: ill, conditions: {column: health, operator: not_null}}]"}
  step: {indicators: age, rules: members}
  error: "The rule for the label 'ill': 'health' is not among the `indicators`."
a value that is no number stops the run:
  given: "age\n18\nold\n"
  labels: {members: "[{label: adult, conditions: {column: age, operator: '>=', value: 18}}]"}
  step: {indicators: age, rules: members}
  error: old
the column exists:
  given: "age,Labels\n18,x\n"
  step: {indicators: age, rules: members}
  error: There already is a column 'Labels'
