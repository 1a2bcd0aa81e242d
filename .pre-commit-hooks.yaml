# git-decide must be on PATH, or these hooks pass and do nothing. To have pre-commit install it, set
# `language: python` on each hook.
- id: git-decide-post-commit
  name: git-decide
  description: Record agent sessions and commits in the background
  entry: sh -c 'git-decide hook post-commit >/dev/null 2>&1 || true'
  language: system
  stages: [post-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: 3.2.0
- id: git-decide-post-rewrite
  name: git-decide
  description: Record agent sessions and commits after an amend or a rebase
  entry: sh -c 'git-decide hook post-rewrite "$PRE_COMMIT_REWRITE_COMMAND" >/dev/null 2>&1 || true'
  language: system
  stages: [post-rewrite]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: 3.2.0
- id: git-decide-pre-push
  name: git-decide
  description: Record what is new, and sync the ledger if sharing is on
  entry: sh -c 'echo "$PRE_COMMIT_REMOTE_BRANCH" | git-decide hook pre-push >/dev/null 2>&1 || true'
  language: system
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: 3.2.0
