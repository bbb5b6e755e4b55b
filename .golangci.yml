version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gochecksumtype
    - gocognit
    - gocritic
    - intrange
    - lll
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    gochecksumtype:
      # A switch over contract.Check names every member, even where it has a default.
      default-signifies-exhaustive: false
    gocognit:
      min-complexity: 20
    lll:
      line-length: 140
      tab-width: 4
    depguard:
      # The layers of docs/architecture.md. A folder of internal may import itself and the layers below it.
      rules:
        value:
          files: ["**/internal/value/**", "!$test"]
          list-mode: lax
          deny: &internal
            - pkg: github.com/countersign/countersign/internal/
              desc: it is not in a lower layer
          allow:
            - &value github.com/countersign/countersign/internal/value
        tree:
          files: ["**/internal/tree/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - &tree github.com/countersign/countersign/internal/tree
        contract:
          files: ["**/internal/contract/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [&contract github.com/countersign/countersign/internal/contract,
            *value, *tree]
        sql:
          files: ["**/internal/sql/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [&sql github.com/countersign/countersign/internal/sql,
            *value, *tree, *contract]
        format:
          files: ["**/internal/format/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [&format github.com/countersign/countersign/internal/format,
            *value, *tree, *contract, *sql]
        diff:
          files: ["**/internal/diff/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [&diff github.com/countersign/countersign/internal/diff,
            *value, *tree, *contract, *sql,
            github.com/countersign/countersign/internal/data/rowcheck]
        data:
          files: ["**/internal/data/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [&data github.com/countersign/countersign/internal/data,
            *value, *tree, *contract, *sql]
        lineage:
          files: ["**/internal/lineage/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [&lineage github.com/countersign/countersign/internal/lineage,
            *value, *tree, *contract, *sql, *format]
        source:
          files: ["**/internal/source/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [&source github.com/countersign/countersign/internal/source,
            *value, *tree, *contract, *sql, *format]
        policy:
          files: ["**/internal/policy/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [&policy github.com/countersign/countersign/internal/policy,
            *value, *tree, *contract, *sql, *format, *diff, *data]
        discover:
          files: ["**/internal/discover/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [&discover github.com/countersign/countersign/internal/discover,
            *value, *tree, *contract, *sql, *format, *diff, *data, *lineage, *source, *policy]
        review:
          files: ["**/internal/review/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [&review github.com/countersign/countersign/internal/review,
            *value, *tree, *contract, *sql, *format, *diff, *data, *lineage, *source, *policy, *discover]
        export:
          files: ["**/internal/export/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [&export github.com/countersign/countersign/internal/export,
            *value, *tree, *contract, *sql, *format, *diff, *data, *lineage, *source, *policy, *discover]
        report:
          files: ["**/internal/report/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [&report github.com/countersign/countersign/internal/report,
            *value, *tree, *contract, *sql, *format, *diff, *data, *lineage, *source, *policy, *discover, *review, *export]
        app:
          files: ["**/internal/app/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [&app github.com/countersign/countersign/internal/app,
            *value, *tree, *contract, *sql, *format, *diff, *data, *lineage, *source, *policy, *discover, *review, *export, *report]
        testkit:
          files: ["!$test", "!**/internal/testkit/**"]
          deny:
            - {pkg: github.com/countersign/countersign/internal/testkit, desc: it is for tests alone}
        offline:
          files: ["**/internal/{contract,sql,format,diff,lineage,source,policy,discover,review,export}/**", "!$test"]
          deny:
            - {pkg: net$, desc: &offline "a review knows no network, database or process"}
            - {pkg: net/http, desc: *offline}
            - {pkg: database/sql, desc: *offline}
            - {pkg: os, desc: *offline}
            - {pkg: github.com/google/go-github, desc: *offline}
            - {pkg: github.com/countersign/countersign/internal/tree/gitrepo, desc: *offline}
    forbidigo:
      analyze-types: true
      forbid:
        - {pattern: '^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$', msg: time is an input of a review}
  exclusions:
    presets:
      - std-error-handling
    rules:
      - {linters: [forbidigo], path: '_test\.go$|^webhooks/|^internal/(app|cli|testkit)/'}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
