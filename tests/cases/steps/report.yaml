a chart beside its table:
  given: |
    region,sales
    West,10
    East,3
  more:
    bars: {type: chart, input: in, x: region, y: sales}
  step: {title: Sales, inputs: [bars, in]}
  gives: |
    region,sales
    West,10
    East,3
at most three inputs:
  given: "a\n1\n"
  step: {inputs: [in, in, in, in]}
  error: "`inputs` takes at most 3 entries"
