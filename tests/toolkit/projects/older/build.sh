#!/bin/bash
set -e
cmake --preset=default
cmake --build build_out -j2
cmake --build build_out --target binary
test -e build_out/custom_opp_openEuler_aarch64.run
