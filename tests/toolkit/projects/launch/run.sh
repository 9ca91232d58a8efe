#!/usr/bin/env bash
# run.sh MODE SOC [ARGUMENT]: builds, installs and runs.
set -euo pipefail
cd "$(dirname "$0")"
source "$ASCEND_INSTALL_PATH/bin/setenv.bash"

cmake -B "build-$1" -DRUN_MODE="$1" -DSOC_VERSION="$2" -DASCEND_CANN_PACKAGE_PATH="$ASCEND_HOME_PATH" \
    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_INSTALL_PREFIX="$PWD/out" >&2
cmake --build "build-$1" >&2
cmake --install "build-$1" >&2
# The program is gone by the time that `ascsim exec` looks for its lines.
trap 'rm -r out' EXIT
LD_LIBRARY_PATH="$PWD/out/lib:$LD_LIBRARY_PATH" out/bin/demo "${@:3}"
