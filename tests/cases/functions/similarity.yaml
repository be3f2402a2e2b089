levenshtein:
  - {formula: "levenshtein(a, b)", a: [kitten, é😀, ~], b: [sitting, e😀, x], gives: [3, 1, ~]}
damerau_levenshtein:
  - {formula: "damerau_levenshtein(a, b)", a: [Smtih, ca, x], b: [Smith, abc, ~], gives: [1, 2, ~]}
similarity:
  - {formula: "similarity(a, b)", a: [Anna, abc, ~], b: [Anne, xyz, x], gives: [0.75, 0.0, ~]}
jaro_winkler:
  - {formula: "round(jaro_winkler(a, b), 3)", a: [MARTHA, DWAYNE, DIXON, ~], b: [MARHTA, DUANE, DICKSONX, x], gives: [0.961, 0.840, 0.813, ~]}
soundex:
  - {formula: soundex(a), a: [Robert, Rupert, 42, ~], gives: [R163, R163, ~, ~]}
  - {formula: soundex(a), a: [Ashcraft, Tymczak, Pfister, " émile", O'Hara, 東京], gives: [A261, T522, P236, E540, O600, ~]}
metaphone:
  - {formula: metaphone(a), a: [Knight, night, Philip Smith, ~], gives: [NT, NT, FLP SM0, ~]}
