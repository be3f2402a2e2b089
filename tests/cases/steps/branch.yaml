both ways:
  given: |
    id,price
    04101,1.10
    7,2
  gives:
    it.first: |
      id,price
      04101,1.10
      7,2
    it.second: |
      id,price
      04101,1.10
      7,2
each way goes on by itself:
  given: "n\n2\n10\n1\n"
  more:
    sorted: {type: sort, input: it.first, by: n}
    large: {type: filter, input: it.second, where: n > 1}
  gives: {sorted: "n\n1\n2\n10\n", large: "n\n2\n10\n"}
