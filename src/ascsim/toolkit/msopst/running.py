"""`msopst run`: each case in a process of its own, and st_report.json."""

import json
import math
import sys
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ascsim.build.link import library
from ascsim.diagnose.model import Result, Status, Unsupported
from ascsim.diagnose.output import replace_file, write_json
from ascsim.diagnose.suppress import suppress
from ascsim.process import owner
from ascsim.run.command import run_command
from ascsim.run.program import RunOptions
from ascsim.source.errors import UnsupportedError
from ascsim.spec.chips import Chip
from ascsim.toolkit.msopst import data
from ascsim.toolkit.msopst.cases import Case, Tensor
from ascsim.toolkit.msprof.folders import say
from ascsim.toolkit.msprof.metrics import as_csv

MOST_ERROR_ROWS = 50_000
_Stage = dict[str, Any]


@dataclass(frozen=True)
class Settings:
    folder: Path
    chip: Chip
    device: int
    reports_errors: bool
    command: str


def run_cases(cases: Sequence[Case], settings: Settings) -> Result:
    """Raises BuildError and OSError."""
    whole, reports = Result(), []
    for case in cases:
        result, report = _Trial(case, settings).run()
        is_expected = report["status"] == report["expect"] and not result.unsupported
        say(f"{case.name}: {report['status']}{', as expected' * (is_expected and case.expects_failure)}")
        found = whole.suppressed if is_expected and case.expects_failure else whole.findings
        found += [each for each in result.findings if each not in found]
        whole.suppressed += result.suppressed
        whole.known += result.known
        whole.unsupported += result.unsupported
        whole.launches += result.launches
        whole.build_error = whole.build_error or result.build_error
        whole.compile_errors = whole.compile_errors or result.compile_errors
        reports.append((report, is_expected))
        if -(result.exit_code or 0) in owner.stop_signals():
            break
    passed = sum(is_expected for _, is_expected in reports)
    summary = {"test case count": len(cases), "success count": passed, "failed count": len(cases) - passed}
    document = {"run_cmd": settings.command, "report_list": [each for each, _ in reports], "summary": summary}
    write_json(settings.folder / "st_report.json", document)
    say("Simulated by ascsim, on the CPU.\n" + "\n".join(f"- {name}: {count}" for name, count in summary.items()))
    say(f"The st report saved in: {settings.folder / 'st_report.json'}.")
    whole.failure = None if passed == len(cases) else f"{len(cases) - passed} of {len(cases)} cases failed"
    return whole


def _stage(name: str, problem: str | None, note: str | None = None) -> _Stage:
    if problem or note:
        say(problem or note or "", "ERROR" if problem else "WARN")
    return {"stage_name": name, "status": "failed" if problem else "success", "result": problem or note, "cmd": None}


class _Trial:
    def __init__(self, case: Case, settings: Settings) -> None:
        self._case, self._settings = case, settings
        self._out = settings.folder / case.operator / "run/out"
        self._data = self._out / "test_data/data"
        self._inputs = [self._data / f"{case.name}_input_{at}.bin" for at in range(len(case.inputs))]
        self._outputs = [self._out / f"result_files/{case.name}_output_{at}.bin" for at in range(len(case.outputs))]
        self._expected: list[Path] = []

    def run(self) -> tuple[Result, dict[str, Any]]:
        case = self._case
        try:
            for tensor in (*case.inputs, *case.outputs):
                if not tensor.is_absent:
                    data.dtype_of(tensor)
        except UnsupportedError as error:
            stage = _stage("gen_data", f"ascsim does not implement {error.name}")
            return Result(unsupported=[Unsupported(error.name)]), self._report([stage])
        random = np.random.default_rng(zlib.crc32(case.name.encode()))
        inputs = [None if each.is_absent else data.input_of(each, random) for each in case.inputs]
        for path, values in zip(self._inputs, inputs, strict=True):
            if values is not None:
                replace_file(path, values.tobytes())
        result = self._call()
        problem = None if result.status == Status.OK else f"{case.name} ends with the status {result.status.value}"
        stages = [_stage("gen_data", None), _stage("run_acl_code", problem)]
        if not problem:
            stages.append(_stage("compare_data", *self._compare(inputs)))
        return result, self._report(stages)

    def _call(self) -> Result:
        case = self._case

        def described(tensor: Tensor, path: Path) -> dict[str, Any] | None:
            if tensor.is_absent:
                return None
            size = math.prod(tensor.shape) * data.dtype_of(tensor).itemsize
            form = {"type": tensor.type.number, "format": tensor.format, "shape": tensor.shape, "bytes": size}
            return form | {"file": str(path), "is_const": tensor.is_const}

        call = {
            "operator": case.operator,
            "device": self._settings.device,
            "inputs": [*map(described, case.inputs, self._inputs)],
            "outputs": [*map(described, case.outputs, self._outputs)],
            "attributes": [(each.name, each.kind, each.value) for each in case.attributes],
        }
        path = self._out / f"test_data/config/{case.name}.json"
        replace_file(path, json.dumps(call).encode())
        (self._out / "result_files").mkdir(exist_ok=True)
        command = [sys.executable, "-IS", Path(__file__).with_name("caller.py"), library(), path]
        result = run_command([*map(str, command)], RunOptions(chip=self._settings.chip.name), noun="case")
        suppress(result)
        return result

    def _compare(self, inputs: Sequence[data.Array | None]) -> tuple[str | None, str | None]:
        """Why the case fails, and what a case that passes leaves in doubt."""
        case = self._case
        if case.expectation is None:
            return None, f"{case.name} has no calc_expect_func_file, so its outputs are not compared"
        try:
            expected = data.expected_of(case, *case.expectation, inputs)
        except data.ExpectationError as error:
            return str(error), None
        fails, remarks = False, []
        rows: list[Sequence[Any]] = [("output", "index", "expected", "actual")]
        for at, (right, path) in enumerate(zip(expected, self._outputs, strict=True)):
            self._expected.append(self._data / f"expect/{case.name}_expect_output_{at}.bin")
            replace_file(self._expected[-1], right.tobytes())
            actual = np.frombuffer(path.read_bytes(), right.dtype)
            if (wrong := data.wrong_places(actual, right, case.thresholds[0])).size:
                fails |= wrong.size >= case.thresholds[1] * right.size
                first = f"element {wrong[0]} is {actual[wrong[0]]}, not {right[wrong[0]]}"
                remarks.append(f"{wrong.size} of {right.size} values of output {at} are wrong: {first}")
                rows += [(at, int(each), right[each], actual[each]) for each in wrong[:MOST_ERROR_ROWS]]
        if fails and self._settings.reports_errors:
            replace_file(self._data / f"st_error_reports/{case.name}_error_report.csv", as_csv(rows))
        remark = f"{case.name}: {'; '.join(remarks)}" if remarks else None
        return (remark, None) if fails else (None, remark and f"{remark}; its error_threshold allows that")

    def _report(self, stages: list[_Stage]) -> dict[str, Any]:
        case = self._case
        parameters = {
            "op": case.operator,
            "case_name": case.name,
            "input_desc": [each.to_json() for each in case.inputs],
            "output_desc": [each.to_json() for each in case.outputs],
            "attr": [{"name": each.name, "value": each.written} for each in case.attributes],
        }
        facts = {
            "case_name": case.name,
            "op_params": parameters,
            "input_data_path": [str(each) for each in self._inputs if each.exists()],
            "expect_data_paths": [*map(str, self._expected)],
            "planned_output_data_paths": [*map(str, self._outputs)],
        }
        return {
            "case_name": case.name,
            "status": "failed" if any(each["status"] == "failed" for each in stages) else "success",
            "expect": "failed" if case.expects_failure else "success",
            "trace_detail": {"st_case_info": facts, "stage_result": stages},
        }
