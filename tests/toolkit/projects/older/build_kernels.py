"""Starts opc for each row of op_build's table, and writes the lists that a runtime reads."""

import configparser
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path


def write(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))


table, package, unit = configparser.ConfigParser(), Path(sys.argv[2]), sys.argv[3]
table.optionxform = str
table.read(sys.argv[1])
entry = defaultdict(dict)
for key, value in table["AxpyCustom"].items():
    entry[key.split(".")[0]][key.split(".")[1]] = value
write(package / f"config/{unit}/aic-{unit}-ops-info.json", {"AxpyCustom": entry})

listed = []
for dtype in entry["input0"]["dtype"].split(","):
    x, y, z = ({"name": name, "dtype": dtype, "format": "ND", "shape": [-2]} for name in "xyz")
    name = f"AxpyCustom_{dtype}"
    row = {"bin_filename": name, "inputs": [x, y], "outputs": [z], "attrs": [{"name": "alpha", "value": 0.0}]}
    write(Path("row.json"), {"op_type": "AxpyCustom", "op_list": [row]})
    flags = [f"--main_func={entry['opInterface']['value']}", "--input_param=row.json", "--soc_version=Ascend310B1"]
    flags += [f"--output={package}/kernel/{unit}/axpy_custom", "--impl_mode=", "--op_mode=dynamic"]
    if subprocess.call(["opc", Path(__file__).with_name("adapter.py"), *flags]):
        sys.exit(1)
    listed.append({"binInfo": {"jsonFilePath": f"{unit}/axpy_custom/{name}.json"}})
write(package / f"kernel/config/{unit}/axpy_custom.json", {"binList": listed})
