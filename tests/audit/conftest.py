import itertools
import json

import pytest
import small_runtime

from ascsim.audit.audit import Request, run_audit


@pytest.fixture
def audit(tmp_path):
    """Audits files, or a folder, without building the package. Returns audit.json, with its folder as "output"."""
    numbers = itertools.count()

    def audit(files, encoding="utf-8", **options):
        folder = tmp_path / str(next(numbers))
        root = small_runtime.write(folder / "runtime", files, encoding) if isinstance(files, dict) else files
        run_audit(Request(root, folder / "out", **{"runs": False} | options))
        result = json.loads((folder / "out/audit.json").read_text(encoding="utf-8"))
        result["apis"] = {each["name"]: each for each in result["apis"]}
        result["faults"] = {each["key"]: each["items"] for each in result["blockpoints"]}
        return result | {"output": folder / "out"}

    return audit
