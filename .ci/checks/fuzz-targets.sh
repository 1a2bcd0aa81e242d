#!/usr/bin/env bash
# The fuzz targets' entry points are in no ordinary build, so check that they still compile.
set -euo pipefail
cd "$(dirname "$0")/../.."

cargo rustc --quiet --lib --profile check -- --cfg fuzzing --deny warnings
