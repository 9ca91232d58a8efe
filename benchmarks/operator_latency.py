"""Times an edit of an operator's kernel through to its result, against the same for a single file.

It also times a repeated call, and counts the compilers that it starts. Exits with 1 if a figure is over its limit.
"""

import argparse
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from build_latency import EXAMPLES, compare, seconds

EDIT_LIMIT = 4
ASCSIM = (sys.executable, "-m", "ascsim")
VENDOR = "opp/vendors/customize/op_api"
SET_UP = f"""
msopgen gen -i operator/op.json -c ai_core-Ascend910B3 -lan cpp -out Op
cp -r operator/op_host operator/op_kernel Op
Op/build.sh && Op/build_out/custom_opp_*.run --install-path=opp
g++ operator/main.cpp -o demo -I"$ASCEND_HOME_PATH/include" -I{VENDOR}/include -L"$ASCEND_HOME_PATH/lib64" \\
    -L{VENDOR}/lib -Wl,-rpath,"$PWD/{VENDOR}/lib" -Wl,-rpath,"$ASCEND_HOME_PATH/lib64" -lcust_opapi -lascendcl
"""
FLOW = "Op/build.sh && Op/build_out/custom_opp_*.run --install-path=opp && ./demo"
EDITS = itertools.count(1)


def after_edit(file, *command):
    def measure():
        text = Path(file).read_text()
        Path(file).write_text(
            text.replace("using namespace AscendC;", f"constexpr int edit{next(EDITS)} = 0; using namespace AscendC;")
        )
        return seconds(*command)

    measure()
    return measure


def compilers_started():
    """By the usual flow, when nothing has changed."""
    # Any wrapper is asked for its macros, which show the compiler behind it. A plain compiler is not.
    Path("spy").write_text('#!/bin/sh\n[ "$*" = "-xc++ -E -dM -" ] || echo >> started\nexec g++ "$@"\n')
    Path("spy").chmod(0o755)
    for _ in range(2):
        Path("started").write_text("")
        variables = os.environ | {"ASCSIM_CXX": os.path.abspath("spy")}
        subprocess.run([*ASCSIM, "exec", "--", "sh", "-c", FLOW], env=variables, check=True, stdout=subprocess.DEVNULL)
    return len(Path("started").read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ |= {"ASCSIM_CACHE_DIR": f"{folder}/cache", "XDG_DATA_HOME": f"{folder}/data"}
        shutil.copytree(EXAMPLES / "operator", "operator")
        shutil.copy(EXAMPLES / "add.asc", ".")
        print(f"{'the usual flow, empty cache':<28} {seconds(*ASCSIM, 'exec', '--', 'sh', '-ec', SET_UP):6.3f} s")
        single = after_edit("add.asc", *ASCSIM, "run", "add.asc")
        direct = after_edit("operator/op_kernel/axpy_custom.cpp", *ASCSIM, "run", "operator", "operator/main.cpp")
        usual = after_edit("Op/op_kernel/axpy_custom.cpp", *ASCSIM, "exec", "--", "sh", "-c", FLOW)
        held = [
            compare("ascsim run, after an edit", direct, single, EDIT_LIMIT, rounds),
            compare("build.sh, after an edit", usual, single, EDIT_LIMIT, rounds),
        ]
        print(f"{'a repeated call':<28} {seconds('./demo'):6.3f} s")
        started = compilers_started()
        print(f"compilers that a repeated build and call start: {started} (limit 0)")
    sys.exit(0 if all(held) and not started else 1)


if __name__ == "__main__":
    main()
