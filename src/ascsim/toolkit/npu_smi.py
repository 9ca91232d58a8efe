"""`npu-smi`: the queries by which scripts find the chip. What is not simulated, such as power, reads as NA."""

import os
import sys
from collections.abc import Mapping, Sequence

from ascsim.spec.chips import MIB, Chip, UnknownChipError, default_chip, find_chip

_VERSION = "25.2.0"
_USAGE = """\
npu-smi, simulated by ascsim. It answers:
  npu-smi info [-l | -m]
  npu-smi info -t board|memory|usages|health -i ID [-c 0]
  npu-smi -v
"""


def main(arguments: Sequence[str]) -> int:
    """Returns the exit status."""
    try:
        chip = find_chip(os.environ.get("ASCSIM_CHIP") or default_chip().name)
    except UnknownChipError as error:
        print(f"npu-smi: error: {error}", file=sys.stderr)
        return 2
    count = os.environ.get("ASCSIM_DEVICE_COUNT", "")
    devices = range(max(1, int(count)) if count.isdecimal() else 8)
    given = dict(zip(arguments[1::2], arguments[2::2], strict=False))
    match arguments:
        case [] | [*_, "-h" | "--help"]:
            sys.stdout.write(_USAGE)
        case ["-v" | "--version"]:
            print(f"npu-smi version: {_VERSION} (simulated by ascsim)")
        case ["info"]:
            print(*_overview(chip, devices), sep="\n")
        case ["info", "-l"]:
            _show({"Total Count": len(devices)}, *({"NPU ID": each, "Chip Count": 1} for each in devices))
        case ["info", "-m"]:
            name = chip.soc_name if "_" in chip.soc_name else f"Ascend {_short_name(chip)}"
            rows = [("NPU ID", "Chip ID", "Chip Logic ID", "Chip Name"), *((each, 0, each, name) for each in devices)]
            print(*("\t" + "".join(f"{cell:<31}" for cell in row) for row in rows), sep="\n")
        case ["info", *_] if fields := _details(chip, given.get("-t", ""), is_of_chip="-c" in given):
            if given.get("-i") not in [str(each) for each in devices] or given.get("-c", "0") != "0":
                print(f"npu-smi: error: -i must be from 0 to {len(devices) - 1}, and -c must be 0", file=sys.stderr)
                return 2
            _show({"NPU ID": given["-i"], **({"Chip ID": 0} if "-c" in given else {"Chip Count": 1}), **fields})
        case _:
            from ascsim.source.errors import UnsupportedError
            from ascsim.toolkit.messages import fail

            return fail("npu-smi", UnsupportedError(" ".join(["npu-smi", *arguments])))
    return 0


def _short_name(chip: Chip) -> str:
    """A chip such as Ascend910_9391 is shown in two parts, and this is the first."""
    return chip.soc_name.partition("_")[0] if "_" in chip.soc_name else chip.soc_name.removeprefix("Ascend")


def _details(chip: Chip, kind: str, *, is_of_chip: bool) -> dict[str, object]:
    capacity = chip.memory_bytes["GM"] // MIB
    model = chip.soc_name.partition("_")[2]
    identity: dict[str, object] = {"NPU Name": model} if model else {"Chip Type": "Ascend"}
    identity["Chip Name"] = _short_name(chip)
    board = {"Product Name": "simulated by ascsim", "Software Version": _VERSION}
    answers: dict[str, dict[str, object]] = {
        "board": (identity if is_of_chip or chip.family == "950" else {}) | board,
        "memory": {"DDR Capacity(MB)": 0, "HBM Capacity(MB)": capacity},
        "usages": {"HBM Capacity(MB)": capacity, "HBM Usage Rate(%)": 0, "Aicore Usage Rate(%)": 0},
        "health": {"Health": "OK"},
    }
    return answers.get(kind, {})


def _show(*groups: Mapping[str, object]) -> None:
    print("\n\n".join("\n".join(f"\t{name:<31}: {value}" for name, value in group.items()) for group in groups))


def _overview(chip: Chip, devices: range) -> list[str]:
    def row(first: str, second: str, third: str) -> str:
        return f"| {first:<26}| {second:<14}| {third:<51}|"

    thin, thick = ("+" + "+".join(stroke * width for width in (27, 15, 52)) + "+" for stroke in "-=")
    lines = [
        "+" + "-" * 96 + "+",
        f"| {f'npu-smi {_VERSION}':<33}{f'Version: {_VERSION} (simulated by ascsim)':<62}|",
        thin,
    ]
    lines.append(row("NPU   Name", "Health", "Power(W)    Temp(C)           Hugepages-Usage(page)"))
    lines += [row("Chip", "Bus-Id", "AICore(%)   Memory-Usage(MB)  HBM-Usage(MB)"), thick]
    for device in devices:
        memory = f"0           0    / 0          0    / {chip.memory_bytes['GM'] // MIB}"
        lines.append(row(f"{device:<6}{_short_name(chip)}", "OK", "NA          NA                0    / 0"))
        lines += [row("0", f"0000:{device + 1:02X}:00.0", memory), thick]
    lines += [thin, row("NPU     Chip", "Process id", "Process name             | Process memory(MB)"), thick]
    for device in devices:
        lines += [f"| {f'No running processes found in NPU {device}':<95}|", thick]
    return lines
