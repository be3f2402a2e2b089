unknown goes to the failing side:
  given: |
    name,age
    Ann,34
    Bob,9
    Cy,
  step: {where: age >= 18}
  gives:
    it.passing: |
      name,age
      Ann,34
    it.failing: |
      name,age
      Bob,9
      Cy,
a port must be named:
  given: "a,b\n1,2\n"
  step: {where: a = 1}
  ports: [it]
  error: Choose one of it.passing, it.failing
