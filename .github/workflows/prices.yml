name: Prices

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions: {}

concurrency: prices

jobs:
  refresh:
    name: Propose new prices
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write # the branch
      pull-requests: write # its pull request
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: scripts/refresh_prices.py >"$RUNNER_TEMP/changes.md"
      - name: Open or update the pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git diff --quiet && exit 0
          git switch --create refresh-prices
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit --all --message 'Refresh the price table'
          gh auth setup-git
          git push --force origin refresh-prices
          if [[ $(gh pr list --head refresh-prices --json number --jq length) == 0 ]]; then
            gh pr create --head refresh-prices --title 'Refresh the price table' --body-file "$RUNNER_TEMP/changes.md"
          else
            gh pr edit refresh-prices --body-file "$RUNNER_TEMP/changes.md"
          fi
