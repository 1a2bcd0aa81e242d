#!/usr/bin/env bash
# Names the GitHub repository that git-decide is released from, in every tracked file.
# Usage: set_repository.sh OWNER/NAME
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ $# -ne 1 || ! $1 =~ ^[A-Za-z0-9_-]+/[A-Za-z0-9._-]+$ || $1 == *.git ]]; then
  echo "usage: set_repository.sh OWNER/NAME, as in https://github.com/OWNER/NAME" >&2
  exit 2
fi

OLD=$(sed -n 's|^repository = "https://github.com/\(.*\)"|\1|p' Cargo.toml)
export OLD NEW=$1
# After any other slash, or as the start of a longer name, the same words are a path.
# shellcheck disable=SC2016 # Perl expands the variables.
git grep -I -l -z --fixed-strings -e "$OLD" |
  xargs -0 perl -pi -e 's{(?:(?<=github\.com/)|(?<![\w./-]))\Q$ENV{OLD}\E(?![\w-])}{$ENV{NEW}}g'
git diff --stat
