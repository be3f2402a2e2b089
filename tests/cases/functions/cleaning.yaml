is_blank:
  - {formula: is_blank(a), a: [x, " \t", "\u00a0", ~], gives: [false, true, true, true]}
squish:
  - {formula: squish(a), a: [" a \t b\u00a0c ", a b, " ", ~], gives: [a b c, a b, "", ~]}
clean:
  - {formula: clean(a), a: ["a\u200bb\u00adc\x07", "e\u0301\tx", ~], gives: [abc, "é\tx", ~]}
digits:
  - {formula: digits(a), a: [(020) 7946-0018, none, ~], gives: ["02079460018", "", ~]}
strip_accents:
  - {formula: strip_accents(a), a: [Café Łódź, Straße, ~], gives: [Cafe Lodz, Strasse, ~]}
  - {formula: strip_accents(a), a: [Nguyễn, "e\u0301", Αθήνα, й हिन्दी が 한, plain], gives: [Nguyen, e, Αθηνα, й हिन्दी が 한, plain]}
fingerprint:
  - {formula: fingerprint(a), a: [Café Cafe Luna, "LUNA,  cafe!", "--", ~], gives: [cafe luna, cafe luna, ~, ~]}
  - {formula: fingerprint(a), a: [" O'Neil\u00a0& Söhne ", 東京 タワー, İSTANBUL, 1.10], gives: [oneil sohne, タワー 東京, istanbul, "110"]}
format_of:
  - {formula: format_of(a), a: [SW1A 1aa, Zoë-07, ~], gives: [AA9A 9aa, Aaa-99, ~]}
  - {formula: format_of(a), a: [~], gives: [~]}
title_case:
  - {formula: title_case(a), a: [21ST OF MAY, don't, o'neil-éva, ~], gives: [21st Of May, Don't, O'Neil-Éva, ~]}
name_case:
  - {formula: name_case(a), a: [RONALD MCDONALD III, anna van der berg, ~], gives: [Ronald McDonald III, Anna van der Berg, ~]}
  - {formula: name_case(a), a: [o'neil-SMITH, DeVito, VAN MORRISON, LI XI, j.r. MACY, "du, wei"], gives: [O'Neil-Smith, DeVito, Van Morrison, Li Xi, J.R. Macy, "Du, Wei"]}
