#!/usr/bin/env bash
# Packs a built binary with its man page, completions and licences.
# Usage: package.sh BINARY TARGET FOLDER    Writes FOLDER/git-decide-TARGET.tar.gz, or .zip for Windows.
set -euo pipefail
binary=$1 target=$2
mkdir -p "$3"
folder=$(cd "$3" && pwd)
root=$(cd "$(dirname "$0")/.." && pwd)

content=$(mktemp -d)
trap 'rm -rf "$content"' EXIT
mkdir "$content/man" "$content/completions"
cp "$binary" "$root/README.md" "$root"/LICENSE* "$root/src/usage/prices.LICENSE" "$content"
"$binary" manual man >"$content/man/git-decide.1"
for pair in bash:git-decide.bash zsh:_git-decide fish:git-decide.fish powershell:_git-decide.ps1; do
  "$binary" manual completions "${pair%%:*}" >"$content/completions/${pair#*:}"
done

cd "$content"
case $target in
  *-windows-*) 7z a -bso0 "$folder/git-decide-$target.zip" ./* ;;
  *) tar -czf "$folder/git-decide-$target.tar.gz" -- * ;;
esac
