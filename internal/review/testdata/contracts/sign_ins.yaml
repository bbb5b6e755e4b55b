contract:
  name: sign_ins
  version: 3.0.0
  owner: identity@example.com
consumers: [security]
interface: {protocol: kafka, topic: prod.sign_ins}
primary_key: event_id
schema:
  allow_unexpected_columns: false
  columns:
    - {name: event_id, type: uuid, constraints: [required, unique]}
    - {name: method, type: varchar(20), nullable: false, allowed_values: [password, passkey]}
    - {name: attempts, type: smallint, min: 1, max: 10, default: 1}
    - {name: took, type: double, unit: ms, max_null_pct: 5}
    - {name: device, type: "struct<os: string, cores: int>", required: true, nullable: true}
sla:
  freshness: <= 15 minutes
  availability_percent: 99.9
  delivery: by the start of the working day
quality:
  - {name: has_id, expectation: event_id IS NOT NULL}
  - {type: row_count_minimum, value: 1000, window: 1h}
governance:
  retention_days: 90
change_policy:
  compatibility: backward
  breaking: [remove_column, add_allowed_value]
  non_breaking: [add_nullable_column]
