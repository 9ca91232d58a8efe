"""The modules `acl` and `torch_npu` of the toolkit directory. Each only names its contents, in ascsim.interop."""

from pathlib import Path

# A release of torch_npu has the number of its PyTorch.
TORCH_NPU_VERSION = "2.13.0+ascsim.simulated"

_MODULES = {
    "acl": """\
from ascsim.interop.pyacl import install
install(globals())""",
    "torch_npu/__init__": f"""\
import ascsim.torch
from ascsim.interop.torch_npu.package import *
from ascsim.interop.torch_npu.package import __getattr__
from torch_npu import utils
__version__ = {TORCH_NPU_VERSION!r}""",
    "torch_npu/utils/__init__": "",
    "torch_npu/utils/cpp_extension": "from ascsim.interop.torch_npu.extension import *",
    "torch_npu/testing/__init__": "",
    "torch_npu/testing/testcase": "from ascsim.interop.torch_npu.testing import TestCase, run_tests",
    "torch_npu/testing/common_utils": "from ascsim.interop.torch_npu.testing import *",
    "torch_npu/contrib/__init__": "",
    "torch_npu/contrib/transfer_to_npu": "from ascsim.interop.torch_npu.transfer import transfer\ntransfer()",
    # As with the vendor's package, `import torch` is enough. It must not fail for those who want no device.
    "_torch_npu_autoload": """\
def load():
    if "ascsim.torch" not in sys.modules:
        try:
            import torch_npu
        except ImportError:
            pass""",
}


def files(installation: Path) -> dict[str, str]:
    """The text of each, by its path. `installation` holds the package, which a project's own Python may lack."""
    start = f"""\
# Simulated by ascsim; not the vendor's.
import importlib.util, sys
if importlib.util.find_spec("ascsim") is None:
    sys.path.append({str(installation)!a})
"""
    about = f"Metadata-Version: 2.1\nName: torch_npu\nVersion: {TORCH_NPU_VERSION}\nSummary: Simulated by ascsim\n"
    return {f"{name}.py": f"{start}{text}\n" for name, text in _MODULES.items()} | {
        "torch_npu.dist-info/METADATA": about,
        "torch_npu.dist-info/entry_points.txt": "[torch.backends]\ntorch_npu = _torch_npu_autoload:load\n",
    }
