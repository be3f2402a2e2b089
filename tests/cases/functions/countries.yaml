country_code:
  - {formula: country_code(a), a: [U.S.A., deu, United Kingdom, Atlantis, ~], gives: [US, DE, GB, ~, ~]}
  - {formula: country_code(a), a: [NA, N/A, n.a., Cote d'Ivoire, Republic of Korea, Korea, St. Lucia], gives: [NA, ~, ~, CI, KR, ~, LC]}
country_code3:
  - {formula: country_code3(a), a: [ch, UK, Kosovo, "?"], gives: [CHE, GBR, XKX, ~]}
country_name:
  - {formula: country_name(a), a: [KR, nld, ZZ], gives: [South Korea, Netherlands, ~]}
