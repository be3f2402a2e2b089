name: Customers into PostgreSQL
parameters: {file: null, database: null, mode: insert}
steps:
  customers: {type: source, file: "${file}"}
  deliver: {type: export, input: customers, database: "${database}", table: customers, mode: "${mode}"}
