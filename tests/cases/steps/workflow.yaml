one workflow inside another:
  given: |
    name,age
    Ann,34
    Bob,9
  files: &ages
    ages.yaml: |
      parameters: {least: 21}
      steps:
        people: {type: source}
        aged:
          type: split
          input: people
          where: age >= ${least}
        adults: {type: output, input: aged.passing}
        children: {type: output, input: aged.failing}
  step:
    file: ages.yaml
    inputs: {people: in}
    parameters: {least: 18}
  gives:
    it.adults: |
      name,age
      Ann,34
    it.children: |
      name,age
      Bob,9
one of several outputs must be named:
  given: "name,age\nAnn,34\n"
  files: *ages
  step: {file: ages.yaml, inputs: {people: in}}
  error: "Choose one as a port: adults, children"
an unknown output:
  given: "name,age\nAnn,34\n"
  files: *ages
  step: {file: ages.yaml, inputs: {people: in}}
  ports: [it.adult]
  error: "Did you mean 'adults'?"
an unknown source:
  given: "name,age\nAnn,34\n"
  files: *ages
  step: {file: ages.yaml, inputs: {peple: in}}
  error: "Did you mean 'people'?"
