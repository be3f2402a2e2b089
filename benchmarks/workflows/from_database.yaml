name: Customers out of PostgreSQL
parameters: {file: null, database: null}
steps:
  customers: {type: source, database: "${database}", table: customers}
  write: {type: export, input: customers, file: "${file}", overwrite: true}
