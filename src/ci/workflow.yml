name: git-decide

on:
  pull_request:
    types: [opened, synchronize, reopened, closed]
  issue_comment:
    types: [created]
  merge_group:
  push:
    branches: [main, master]
  # For a pinned issue with the team's cost, trend and plan, uncomment these and `issues: write`.
  # schedule: [{cron: "17 6 * * 1"}]
  # workflow_dispatch:

permissions: {}

jobs:
  decide:
    if: >-
      github.event_name != 'issue_comment' ||
      (github.event.issue.pull_request && contains(github.event.comment.body, '/decide'))
    runs-on: ubuntu-latest
    concurrency: git-decide-${{ github.event.pull_request.number || github.event.issue.number || github.sha }}
    permissions:
      contents: write # the ledger
      pull-requests: write # the comment and labels
      statuses: write # guardrails
      # issues: write # the pinned issue
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
        env:
          GIT_DEFAULT_REF_FORMAT: files # quicker for git-decide than a reftable
      - uses: git-decide/git-decide@v0.1.0 # zizmor: ignore[unpinned-uses] pin this to a commit if you can
