# Copy this to .github/workflows/. See ../deploy.md.
name: contracts
on: pull_request
permissions:
  contents: read

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - run: go install github.com/countersign/countersign/cmd/countersign@latest
      - run: countersign check --format markdown >> "$GITHUB_STEP_SUMMARY" || true
      # Nothing here can see reviews. Without the flag, every break fails.
      - run: countersign check --format github --assume-approved
