name: Migration rehearsal
steps:
  legacy: {type: source, file: in/legacy.csv, lineage: [line]}
  target: {type: source, file: in/target.csv}
  countries: {type: source, file: countries.csv}
  kinds: {type: source, file: kinds.csv}

  # What the new system should have.
  in_scope: {type: split, input: legacy, where: GELOESCHT is null}
  mapped:
    type: lookup
    input: in_scope.passing
    lookups:
      country: {table: countries, keys: {left: LAND, right: old}, column: new}
      kind: {table: kinds, keys: {left: ART, right: old}, column: new}
  renamed: {type: transform, input: mapped, rename: {KDNR: account, FIRMA: name, ANGELEGT: opened, SALDO: balance}}
  checked:
    type: validate
    input: renamed
    rules:
      - {name: country is mapped, check: country is not null}
      - {name: kind is mapped, check: kind is not null}
      - {name: account is unique, unique: account}

  # The ports give the rows of the right side, which know their line in the old file.
  compared:
    type: compare
    left: target
    right: checked.passing
    keys: account
    columns: [name, country, kind, opened, balance]

  # Each line of the old file has come to exactly one of these ports.
  unreadable: {type: transform, input: legacy.rejected, rename: {line: source_line}}
  fates:
    type: union
    inputs: [unreadable, in_scope.failing, checked.failing, compared.added, compared.changed, compared.unchanged]
    source_column: fate
    aliases:
      in_scope.failing: out of scope
      checked.failing: held back
      compared.added: missing in the target
      compared.changed: different in the target
      compared.unchanged: arrived
  explained:
    type: transform
    input: fates
    set:
      account: coalesce(account, KDNR)
      balance: coalesce(balance, SALDO)
      why: coalesce(reason, failed_rules, changed_columns)
    keep: [source_line, account, balance, fate, why]
  ledger: {type: sort, input: explained, by: source_line}

  totals: {type: group, input: explained, by: fate, aggregates: {rows: count(*), balance: sum(balance)}}
  differences: {type: transform, input: compared.cells, rename: {before: in the target, after: expected}}
  unexpected: {type: transform, input: compared.removed, order: [account]}
  summary: {type: report, title: Every source row, inputs: [totals, differences, unexpected], layout: stacked}
  write_ledger: {type: export, input: ledger, file: out/ledger.csv, overwrite: true}
  write_differences: {type: export, input: differences, file: out/differences.csv, overwrite: true}
