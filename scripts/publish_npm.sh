#!/usr/bin/env bash
# Publishes the packages that package_registries.py wrote. A second run takes up where one failed.
# Usage: publish_npm.sh FOLDER
set -euo pipefail
cd "$1"

# The launcher goes last, so that nobody installs it before its binaries are there.
for file in git-decide-[a-z]*.tgz git-decide-[0-9]*.tgz; do
  manifest=$(tar -xzOf "$file" package/package.json)
  read -r name version < <(node -p 'const it = JSON.parse(process.argv[1]); it.name + " " + it.version' "$manifest")
  if [[ $(npm view "$name@$version" version 2>/dev/null) == "$version" ]]; then
    echo "$name@$version is published already"
    continue
  fi
  tag=latest
  [[ $version == *-* ]] && tag=next
  npm publish "./$file" --access public --tag "$tag"
done
