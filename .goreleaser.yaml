version: 2
project_name: countersign

before:
  hooks:
    - sh -c 'mkdir -p .completions && for shell in bash zsh fish; do go run ./cmd/countersign completion $shell > .completions/countersign.$shell || exit; done'

builds:
  - main: ./cmd/countersign
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/countersign/countersign/internal/cli.release=v{{.Version}}"]
    mod_timestamp: "{{.CommitTimestamp}}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - README.md
      - app.yml
      - docs/*.{md,png,json}
      - docs/examples/*.{yml,yaml}
      - {src: .completions/*, dst: completions, strip_parent: true}

nfpms:
  - formats: [deb]
    description: Reviews changes to data contracts, as a GitHub App and from the command line
    homepage: https://github.com/countersign/countersign
    maintainer: The Countersign project
    section: devel
    recommends: [git, ca-certificates]
    contents:
      - {src: .completions/countersign.bash, dst: /usr/share/bash-completion/completions/countersign}
      - {src: .completions/countersign.zsh, dst: /usr/share/zsh/vendor-completions/_countersign}
      - {src: .completions/countersign.fish, dst: /usr/share/fish/vendor_completions.d/countersign.fish}
      - {src: README.md, dst: /usr/share/doc/countersign/README.md}
      - {src: app.yml, dst: /usr/share/doc/countersign/app.yml}
      - {src: "docs/*.{md,png,json}", dst: /usr/share/doc/countersign/docs/}
      - {src: "docs/examples/*.{yml,yaml}", dst: /usr/share/doc/countersign/docs/examples/}

release:
  github: {owner: countersign, name: countersign}
