apiVersion: v3.2.0
kind: DataContract
id: shipments
name: Shipments
version: 1.3.0
status: active
domain: logistics
description:
  purpose: Parcels that have left a depot.
  limitations: Returns are not included.
team:
  name: dispatch
  members:
    - {username: dispatch-lead, role: owner, dateIn: 2024-02-01}
    - {username: dispatch-analyst, role: analyst}
servers:
  - {server: production, type: postgres, host: db.example.com, port: 5432, database: logistics, schema: public}
  - {server: laptop, type: local, path: ./shipments.parquet, format: parquet}
schema:
  - id: shipments_table
    name: shipments
    physicalName: shipments_live
    physicalType: table
    tags: [parcels, daily]
    quality:
      - {metric: rowCount, mustBeGreaterThan: 100, severity: warning}
      - type: sql
        description: Nothing arrives before it is sent.
        query: SELECT count(*) FROM shipments WHERE delivered_at < sent_at
        mustBe: 0
    relationships:
      - {from: [shipments.depot, shipments.dock], to: [docks.depot, docks.number]}
    properties:
      - {id: parcel, name: parcel_id, logicalType: string, physicalType: uuid, primaryKey: true, required: true, unique: true}
      - name: depot
        logicalType: string
        physicalType: varchar(8)
        logicalTypeOptions: {minLength: 3, pattern: "^[A-Z]+$"}
        relationships: [{to: depots.code}]
      - {name: dock, logicalType: integer, logicalTypeOptions: {format: i16, minimum: 1, exclusiveMaximum: 40}}
      - name: state
        logicalType: string
        enum:
          - {value: sent, label: Sent}
          - {value: delivered, label: Delivered}
      - name: weight
        physicalType: numeric(7,3)
        classification: internal
        customProperties: [{property: unit, value: kg}]
        quality:
          - {metric: nullValues, mustBeLessThan: 2, unit: percent}
      - {name: sent_at, logicalType: timestamp, physicalType: timestamptz, required: true}
      - {name: fax, logicalType: string, deprecated: true}
      - name: scans
        logicalType: array
        logicalTypeOptions: {maxItems: 50}
        items:
          logicalType: object
          properties:
            - {name: place, logicalType: string, required: true}
      - name: fees
        logicalType: map
        map:
          key: {logicalType: string}
          value: {logicalType: number}
slaProperties:
  - {property: latency, value: 4, unit: h, element: shipments.sent_at}
  - {property: availability, value: 99.5%}
  - {property: endOfSupport, value: 2031-01-01}
customProperties:
  - property: consumers
    value: [{name: billing, owners: ["@acme/billing"], fields: [weight]}]
