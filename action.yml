name: git-decide
description: Tells a team, on each pull request, what its coding agents cost, why, and what to change
branding:
  icon: dollar-sign
  color: green

inputs:
  token:
    description: The token that comments, sets statuses and pushes the ledger
    default: ${{ github.token }}
  author:
    description: The login that `token` posts as, such as `my-app[bot]`. Needed only for the token of your own app
  comment:
    description: When to comment, one of `auto` (once an agent shows in the pull request, or it changes what agents will cost), `always` or `never`
    default: auto
  vendor:
    description: Who answers questions, one vendor or a ladder such as `local,jev`. The default is `local`
  vendor-key:
    description: The key of the first remote vendor in `vendor`
  max-calls:
    description: The most vendor calls that this run may make
  in:
    description: A folder of files from an analyze stage, to take into the ledger
  transcripts:
    description: Set to `true` to read the transcripts of an agent that ran earlier in this job
    default: "false"
  ledger-remote:
    description: The URL of another repository that holds the ledger
  ledger-token:
    description: The token for `ledger-remote`
  release-token:
    description: A token that can read the action's own repository, if that is private. The default is `token`

outputs:
  cost:
    description: The pull request's agent cost in US dollars; empty when it is unknown
    value: ${{ steps.decide.outputs.cost }}
  verdicts:
    description: A JSON object that gives the verdict on each piece of advice
    value: ${{ steps.decide.outputs.verdicts }}
  open-questions:
    description: How many questions wait for a person
    value: ${{ steps.decide.outputs.open-questions }}
  report:
    description: The path of the report as JSON
    value: ${{ steps.decide.outputs.report }}

runs:
  using: composite
  steps:
    - name: Download git-decide
      id: download
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository || github.repository }}
        RELEASE_TOKEN: ${{ inputs.release-token || inputs.token }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" download

    - name: Restore an earlier build
      if: steps.download.outputs.build-key != ''
      uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/git-decide/bin
        key: ${{ steps.download.outputs.build-key }}

    - name: Build git-decide
      if: steps.download.outputs.build-key != ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" build

    - name: Run git-decide
      id: decide
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_AUTHOR: ${{ inputs.author }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_VENDOR: ${{ inputs.vendor }}
        INPUT_VENDOR_KEY: ${{ inputs.vendor-key }}
        INPUT_MAX_CALLS: ${{ inputs.max-calls }}
        INPUT_IN: ${{ inputs.in }}
        INPUT_TRANSCRIPTS: ${{ inputs.transcripts }}
        INPUT_LEDGER_REMOTE: ${{ inputs.ledger-remote }}
        INPUT_LEDGER_TOKEN: ${{ inputs.ledger-token }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" run
