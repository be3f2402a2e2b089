# The hashes of "abc" are those of RFC 1321 and FIPS 180. tests/test_functions.py holds keyed_hash against `hmac`.
md5:
  - {formula: md5(a), a: [abc, ~], gives: [900150983cd24fb0d6963f7d28e17f72, ~]}
sha256:
  - {formula: sha256(a), a: [abc, ~], gives: [ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad, ~]}
keyed_hash:
  - {formula: "left(keyed_hash(a, 'example'), 12)", a: [abc, ~], gives: ["fb299f5c0460", ~]}
  - {formula: "keyed_hash(a, 'unset')", a: [abc], error: SIFTWELL_KEY_UNSET is not set}
  - {formula: "keyed_hash(a, 's3cr3t/key')", a: [abc], error: "the name of a key, not the key"}
mask:
  - {formula: "mask(a, 4)", a: [4111111111111111, 1234, ~], gives: ["************1111", "****", ~]}
  - {formula: "mask(a, 0, 1)", a: [Éva], gives: ["É**"]}
mask_email:
  - {formula: mask_email(a), a: [ann.lee@example.com, a@b.de, not one, ~], gives: ["a***@example.com", "***@b.de", "***", ~]}
  - {formula: mask_email(a), a: ["ann@x.de, bob@x.de", ann@x.de (Ann Lee), zoë@bücher.de], gives: ["***", "***", "z***@bücher.de"]}
