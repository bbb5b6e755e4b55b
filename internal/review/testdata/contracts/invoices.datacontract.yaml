dataContractSpecification: 1.2.1
id: invoices
info:
  title: Invoices
  version: 2.1.0
  owner: billing
  status: active
  contact: {email: billing@example.com}
servers:
  production: {type: snowflake, account: acme, database: FINANCE, schema: BILLING}
terms:
  usage: For accounting only.
  noticePeriod: P3M
models:
  invoices:
    description: One row for each invoice sent.
    primaryKey: [number]
    fields:
      number: {$ref: "#/definitions/number", required: true}
      corrects: {$ref: "#/definitions/number", references: invoices.number}
      amount: {type: decimal, precision: 12, scale: 2, minimum: 0}
      state: {type: text, enum: [open, paid]}
      email: {type: text, format: email, pii: true, maxLength: 200}
      issued_at: {type: timestamp, config: {snowflakeType: TIMESTAMP_LTZ}}
      lines:
        type: array
        items:
          type: object
          fields:
            quantity: {type: int, required: true}
    quality:
      - {type: text, description: Every invoice has been checked against its order.}
definitions:
  number: {type: text, pattern: "^INV-[0-9]+$", description: The number on the invoice.}
servicelevels:
  availability: {percentage: 99.9%}
  retention: {period: P10Y, unlimited: false}
  freshness: {threshold: 6h, timestampField: invoices.issued_at}
  backup: {interval: weekly, recoveryTime: 24 hours}
quality:
  type: SodaCL
  specification:
    checks for invoices:
      - row_count between 10 and 100000
      - missing_count(number) = 0
      - invalid_percent(state) < 1%:
          valid values: [open, paid]
      - duplicate_count(email):
          warn: when > 5
