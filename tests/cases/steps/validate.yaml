judges every row by every rule:
  given: |
    id,age
    1,34
    2,-1
    2,old
    4,
  step:
    rules:
      - {name: id_unique, unique: [id]}
      - {name: age_ok, check: age >= 0}
  gives:
    it.passing: |
      id,age
      1,34
      4,
    it.failing: |
      id,age,failed_rules
      2,-1,"id_unique, age_ok"
      2,old,"id_unique, age_ok"
    it.by_rule: |
      rule,group,rows,passed,failed,skipped,score,status
      id_unique,default,4,2,2,0,0.5,red
      age_ok,default,4,1,2,1,0.3333333333333333,red
all rows with each verdict:
  given: "a,b\n1,x\n0,y\n,z\n"
  step: {rules: [{name: positive, check: a > 0}]}
  gives: {it.all: "a,b,positive,failed_rules\n1,x,pass,\n0,y,fail,positive\n,z,skipped,\n"}
blank keys are skipped, half-blank ones judged:
  given: "a,b\nk,\n,\n,\nk,"
  step: {rules: [{name: u, unique: [a, b]}]}
  gives:
    it.failing: "a,b,failed_rules\nk,,u\nk,,u\n"
    it.by_rule: "rule,group,rows,passed,failed,skipped,score,status\nu,default,4,0,2,2,0.0,red\n"
no rows is not green:
  given: "a,b\n"
  step: {rules: [{name: r, check: a > 0}], gate: true}
  gives: {it.by_group: "group,rows,passed,failed,skipped,score,status\ndefault,0,0,0,0,,no rows\n"}
unique within where:
  given: "k,live\n7,y\n7,y\n7,n"
  step: {rules: [{name: u, check: is_unique(k), where: "live = 'y'"}]}
  gives:
    it.failing: "k,live,failed_rules\n7,y,u\n7,y,u\n"
    it.by_rule: "rule,group,rows,passed,failed,skipped,score,status\nu,default,3,0,2,1,0.0,red\n"
where is not undone by an or:
  given: "g,v\nA,\nB,-1"
  step: {rules: [{name: r, check: v is null or v > 0, where: "g = 'A'"}]}
  gives: {it.all: "g,v,r,failed_rules\nA,,pass,\nB,-1,skipped,\n"}
thresholds and weights:
  given: &amounts "region,amount,ok\nN,10.5,true\nN,20,true\nS,30,true\nS,39.5,false\n"
  step:
    rules:
      - {name: a, check: ok, group: lax}
      - {name: b, check: ok, group: middling}
      - {name: c, check: ok, group: strict}
    groups:
      - {name: lax, pass_threshold: 75%, weight: amount}
      - {name: middling, pass_threshold: 0.9, fail_threshold: 0.75}
      - {name: strict, pass_threshold: 0.9, fail_threshold: 0.8}
  gives:
    it.by_group: |
      group,rows,passed,failed,skipped,score,status,passed_weight,failed_weight,weighted_score
      lax,4,3,1,0,0.75,green,60.5,39.5,0.605
      middling,4,3,1,0,0.75,amber,,,
      strict,4,3,1,0,0.75,red,,,
a threshold keeps its digits beside a whole one:
  given: *amounts
  step:
    rules: [{name: a, check: ok}, {name: b, check: ok, group: lax}]
    groups: [{name: lax, fail_threshold: 70%}]
  gives:
    it.by_group: |
      group,rows,passed,failed,skipped,score,status
      lax,4,3,1,0,0.75,amber
      default,4,3,1,0,0.75,red
broken down by a column:
  given: *amounts
  step: {rules: [{name: a, check: ok}], by: region}
  gives:
    it.by_rule: |
      region,rule,group,rows,passed,failed,skipped,score,status
      N,a,default,2,2,0,0,1.0,green
      S,a,default,2,1,1,0,0.5,red
unpivoted:
  given: "a,b\n1,x\n0,y\n"
  step: {rules: [{name: r, check: a > 0}]}
  gives:
    it.by_rule_unpivoted: |
      rule,group,status,measure,value
      r,default,red,rows,2
      r,default,red,passed,1
      r,default,red,failed,1
      r,default,red,skipped,0
      r,default,red,score,0.5
    it.by_group_unpivoted: |
      group,status,measure,value
      default,red,rows,2
      default,red,passed,1
      default,red,failed,1
      default,red,skipped,0
      default,red,score,0.5
a gate stops the run:
  given: "a,b\n0,x\n"
  step: {rules: [{name: r, check: a > 0}], gate: true}
  error: A quality gate stopped the run
an unknown group:
  given: "a,b\n0,x\n"
  step: {rules: [{name: r, check: a > 0, group: mney}], groups: [{name: money}]}
  error: "Did you mean 'money'?"
a window sees the rows within where, and a bad value fails its own row:
  given: "k,a\ny,1\nn,9\ny,2\ny,oops\nn,oops\n"
  step:
    rules:
      - {name: rising, where: k = 'y', check: "a > lag(number(a))"}
      - {name: total, where: k = 'y', check: sum(a) over () = 3}
  gives:
    it.all: |
      k,a,rising,total,failed_rules
      y,1,skipped,pass,
      n,9,skipped,skipped,
      y,2,pass,pass,
      y,oops,fail,fail,"rising, total"
      n,oops,skipped,skipped,
an accepted exception is skipped, for its own row and rule only:
  reviewed: {sent: "id,amount\nA1,-1\n", accepted: {A1: positive, A3: positive}}
  given: "id,amount\nA1,-100\nA2,-2\nA3,3\n"
  step:
    exceptions: invoices
    rules: [{name: positive, check: amount > 0}, {name: small, check: abs(amount) < 50}]
  gives:
    it.all: "id,amount,positive,small,failed_rules\nA1,-100,skipped,fail,small\nA2,-2,fail,pass,positive\nA3,3,pass,pass,\n"
  notes: "'positive' skipped 1 accepted exception."
