#!/usr/bin/env bash
# The steps of action.yml. Usage: action.sh download|build|run
set -euo pipefail

home=$RUNNER_TEMP/git-decide
binary=$home/bin/git-decide
[[ $RUNNER_OS == Windows ]] && binary+=.exe

fail() {
  echo "::error title=git-decide::$1"
  exit 1
}

# Reads stdin, since both tools mark a file name that holds a backslash.
sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

archive_name() {
  case $RUNNER_OS-$RUNNER_ARCH in
    Linux-X64) echo git-decide-x86_64-unknown-linux-musl.tar.gz ;;
    Linux-ARM64) echo git-decide-aarch64-unknown-linux-musl.tar.gz ;;
    macOS-X64) echo git-decide-x86_64-apple-darwin.tar.gz ;;
    macOS-ARM64) echo git-decide-aarch64-apple-darwin.tar.gz ;;
    Windows-X64) echo git-decide-x86_64-pc-windows-msvc.zip ;;
  esac
}

# fetch URL FILE [OPTION...]
fetch() {
  curl --fail --silent --location --retry 3 --connect-timeout 10 --max-time 120 "${@:3}" --output "$2" "$1"
}

# Each of these three takes the name of a file of the release, and saves the file under that name.
from_server() { fetch "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version/$1" "$1"; }

# A private repository serves its files only through the API. This comes first, since a private
# server may answer a stranger with its login page.
from_api() {
  local releases=${GITHUB_API_URL:-}/repos/$ACTION_REPOSITORY/releases id
  [[ -n ${RELEASE_TOKEN:-} && -n ${GITHUB_API_URL:-} ]] || return
  with_token "$releases/tags/v$version" release.json application/json || return
  # Not every container has jq. An asset's name and id come before the objects nested in it.
  id=$(tr -d ' \t\r\n' <release.json | tr '{}' '\n' | grep -F "\"name\":\"$1\"" |
    grep -Eo '("id":|/releases/assets/)[0-9]+' | grep -Eo -m 1 '[0-9]+$') || return
  with_token "$releases/assets/$id" "$1" application/octet-stream
}

# An Enterprise Server may hold the action without its releases. Anyone can take the same name on
# github.com, so it is tried only if the sums are pinned, or the action's own source names it.
from_github() {
  local repository=https://github.com/$ACTION_REPOSITORY
  [[ $GITHUB_SERVER_URL != https://github.com ]] || return
  [[ -f $pinned_sums ]] || grep -qiFx "repository = \"$repository\"" "$GITHUB_ACTION_PATH/Cargo.toml" || return
  fetch "$repository/releases/download/v$version/$1" "$1"
}

# with_token URL FILE TYPE. curl sends the token to no other host when it follows a redirect.
with_token() {
  fetch "$1" "$2" --header "Accept: $3" --header @- <<<"Authorization: Bearer $RELEASE_TOKEN"
}

# Installs the release of this action's version. With none, it names the cache of a source build.
download() {
  local version archive pinned_sums source expected
  command -v git >/dev/null || fail "git is not installed; in a container, install it before the checkout step"
  command -v curl >/dev/null || echo "curl is not installed, so no release can be downloaded."
  version=$(sed -n 's/^version = "\([0-9A-Za-z.+-]*\)".*/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml" | head -n 1)
  archive=$(archive_name)
  # Sums committed beside the action pin the binary as firmly as the action itself is pinned.
  pinned_sums=$GITHUB_ACTION_PATH/.github/sums/v$version
  mkdir -p "$home/bin"
  cd "$home"

  for source in from_api from_server from_github ''; do
    [[ -n $archive && -n $source ]] && "$source" "$archive" && break
  done
  if [[ -z $source ]]; then
    echo "No release v$version for $RUNNER_OS $RUNNER_ARCH; using a build from source."
    echo "If $ACTION_REPOSITORY is private, the input release-token must be able to read it."
    echo "build-key=git-decide-$RUNNER_OS-$RUNNER_ARCH-$(source_digest)" >>"$GITHUB_OUTPUT"
    return
  fi

  cp "$pinned_sums" SHA256SUMS 2>/dev/null || "$source" SHA256SUMS ||
    fail "release v$version has no SHA256SUMS, so its binary cannot be checked"
  expected=$(tr -d '\r' <SHA256SUMS | awk -v name="$archive" '$2 == name { print $1 }')
  [[ $(sha256 <"$archive") == "$expected" ]] || fail "$archive does not match its SHA-256 sum"

  case $archive in
    *.zip) unzip -q -o "$archive" "${binary##*/}" -d bin ;;
    *) tar -xzf "$archive" -C bin "${binary##*/}" ;;
  esac
}

source_digest() {
  cd "$GITHUB_ACTION_PATH"
  find Cargo.toml Cargo.lock points.json src -type f -print0 | LC_ALL=C sort -z | xargs -0 cat | sha256
}

build() {
  [[ -x $binary ]] && return
  command -v cargo >/dev/null || fail "there is no release to download, and no cargo to build one with"
  # Outside the workspace, a pull request's cargo settings and toolchain file do not apply.
  cd "$home"
  cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$home" --target-dir "$home/target"
}

run() {
  local flags=()
  [[ -n $INPUT_AUTHOR ]] && flags+=("--author=$INPUT_AUTHOR")
  [[ -n $INPUT_COMMENT ]] && flags+=("--comment=$INPUT_COMMENT")
  [[ -n $INPUT_VENDOR ]] && flags+=("--vendor=$INPUT_VENDOR")
  [[ -n $INPUT_MAX_CALLS ]] && flags+=("--max-calls=$INPUT_MAX_CALLS")
  [[ -n $INPUT_IN ]] && flags+=("--in=$INPUT_IN")
  case $INPUT_TRANSCRIPTS in
    true | True | TRUE) flags+=(--transcripts) ;;
    false | False | FALSE | '') ;;
    *) fail "the input transcripts must be true or false" ;;
  esac
  # Secrets go by variable: any process can read another's arguments.
  if [[ -n $INPUT_VENDOR_KEY ]]; then
    local vendor
    vendor=$(tr ',a-z-' '\nA-Z_' <<<"${INPUT_VENDOR// /}" | grep -Ex '[A-Z0-9_]+' | grep -vx -m 1 LOCAL) ||
      fail "the input vendor-key needs a remote vendor in the input vendor"
    export "GIT_DECIDE_VENDORS_${vendor}_API_KEY=$INPUT_VENDOR_KEY"
  fi
  [[ -n $INPUT_LEDGER_REMOTE ]] && export GIT_DECIDE_LEDGER_REMOTE=$INPUT_LEDGER_REMOTE
  [[ -n $INPUT_LEDGER_TOKEN ]] && export GIT_DECIDE_LEDGER_TOKEN=$INPUT_LEDGER_TOKEN
  exec "$binary" ci ${flags[@]+"${flags[@]}"}
}

case ${1:-} in
  download) download ;;
  build) build ;;
  run) run ;;
  *) fail "usage: action.sh download|build|run" ;;
esac
