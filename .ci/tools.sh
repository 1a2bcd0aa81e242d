# shellcheck shell=bash
# Sourced by every check. Installs outside tools on first use, each set in a folder of its own.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
: "${TOOLS:=${TMPDIR:-/tmp}/git-decide-tools}"
: "${SHARED:=$ROOT/../shared}"
: "${DECIDE_BIN:=${CARGO_TARGET_DIR:-$ROOT/target}/debug/git-decide}"
export ROOT TOOLS SHARED DECIDE_BIN
export PYTHONDONTWRITEBYTECODE=1 PYTHONPATH="$ROOT/scripts"

# need_conda NAME PACKAGE...    Programs from conda-forge, in $TOOLS/NAME/bin.
need_conda() { install_once conda "$@"; }

# need_npm NAME PACKAGE...    Packages in $TOOLS/NAME/node_modules.
need_npm() { install_once npm "$@"; }

# need_python NAME PACKAGE...    A virtual environment in $TOOLS/NAME.
need_python() { install_once python "$@"; }

# Ends a check that needs the golden cases or the corpus where they are absent.
need_shared() {
  if [[ ! -d $SHARED ]]; then
    echo "skipped: no data at $SHARED"
    exit 0
  fi
}

install_once() {
  local kind=$1 folder=$TOOLS/$2
  shift 2
  [[ $(cat "$folder/.installed" 2>/dev/null) == "$*" ]] && return
  rm -rf "$folder"
  mkdir -p "$TOOLS"
  case $kind in
    conda) micromamba create --yes --quiet --prefix "$folder" --channel conda-forge "$@" ;;
    # From inside the folder: install scripts act on the repository they start in.
    npm) mkdir "$folder" && (cd "$folder" && npm install --silent --no-audit --no-fund --prefix . "$@") ;;
    python) python3 -m venv "$folder" && "$folder/bin/pip" install --quiet "$@" ;;
  esac || return
  echo "$*" >"$folder/.installed"
}
