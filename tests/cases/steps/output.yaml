passes its rows on:
  given: |
    name,age
    Ann,34
  gives: |
    name,age
    Ann,34
