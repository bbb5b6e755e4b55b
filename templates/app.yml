# The GitHub App manifest. It asks for everything at once, so that no upgrade
# needs an installation to be authorised again.
name: Countersign
description: Reviews pull requests that change data contracts, and holds a break until its consumers approve.
url: https://github.com/countersign/countersign
public: false

default_permissions:
  checks: write # the check run, and its re-run events
  contents: read # contracts, the policy and CODEOWNERS
  issues: read # events on comments
  members: read # who is in a team
  merge_queues: read # merge groups
  metadata: read # who has access to a repository
  pull_requests: write # the comment, review requests and suggestions
  statuses: write # lets a ruleset name this app as the source of the check

default_events:
  - check_run
  - check_suite
  - issue_comment
  - member
  - membership
  - merge_group
  - organization
  - pull_request
  - pull_request_review
  - push
  - repository
  - team
