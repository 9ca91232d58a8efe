"""The logs and platform questions that the operator libraries' host code uses."""

from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("shipped_host.cpp")


@pytest.mark.parametrize(("standard", "abi"), [(11, 0), (17, 1)])
def test_host_code_logs_and_asks_about_the_chip(toolkit, standard, abi):
    flags = f"-std=c++{standard} -D_GLIBCXX_USE_CXX11_ABI={abi} -Wall -Wextra -Werror"
    folders = '-I"$H/include" -I"$H/include/op_common" -L"$H/lib64"'
    built = toolkit.shell(f'H=$ASCEND_HOME_PATH; g++ {flags} {folders} "{SOURCE}" -lascendcl -o shipped')
    assert built.returncode == 0, built.stderr
    done = toolkit.exec("./shipped", options=["--chip", "910b1"], env={"ASCEND_SLOG_PRINT_TO_STDOUT": "1"})
    lines = done.stdout.splitlines()
    assert [line for line in lines if not line.startswith("[")] == ["Ascend910B Ascend910B1 48", "1 0", "1"]
    logged = [line for line in lines if "] APP(" in line]
    said = ["[Mine] first 1", "second 2", "third 3", "[E1] fourth: 4", "[E2] fifth: 5"]
    assert len(logged) == len(said) and all(map(str.endswith, logged, said)), logged
