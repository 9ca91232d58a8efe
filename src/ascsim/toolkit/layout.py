"""The toolkit directory: links into this installation, and a few small files that name it.

Build trees and programs remember its path. So it lies outside the cache, and an installation keeps one path through
upgrades. Each entry is checked whenever the directory is asked for and replaced atomically, which needs no lock.
"""

import os
import platform
import shlex
import shutil
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ascsim.build.cache import own_folder
from ascsim.build.installation import native_dir, toolkit_places
from ascsim.build.link import OPERATOR_LIBRARIES, TOOLKIT_LIBRARIES, library, operator_library
from ascsim.source.errors import MachineError
from ascsim.spec.chips import Chip, all_chips
from ascsim.toolkit import environment, python_modules
from ascsim.toolkit.tools import ABSENT_TOOLS, INSPECTORS, OPERATOR_TOOLS, RUNNERS, TEMPLATE_SCRIPTS, TOOLKIT_VERSION

_PACKAGE = Path(__file__).parent
_KERNEL_CMAKE = "tikcpp/ascendc_kernel_cmake"
_CROSS_COMPILER = "toolkit/toolchain/hcc/bin/aarch64-target-linux-gnu-"
_TEMPLATE = "tools/op_project_templates/ascendc/customize"
_LEGACY = "opp/built-in/op_impl/ai_core/tbe/op_host/lib/linux"
_ASC_TOOLS_FOLDERS = ("tools/asc-tools", "tools/asc-tools/bin")
_ASC_COMMANDS = ("build", "prof", "report", "tile-analyzer", "dma-profiler")
_CMAKE = """#!/bin/sh
# Starts the machine's own cmake. A project that it configures is first led to ascsim's toolkit.
toolkit={root}
configures=
case "$1" in
"" | -E* | -P* | --build | --install | --open | --workflow | --find-package | --version | --help* | --list-presets*) ;;
*) configures=1 && set -- "-DCMAKE_PROJECT_INCLUDE_BEFORE=$toolkit/share/redirect.cmake" "$@" ;;
esac
IFS=:
set -f
for folder in $PATH; do
    [ -f "$folder/cmake" ] && [ -x "$folder/cmake" ] && [ ! -e "$folder/../share/redirect.cmake" ] || continue
    [ "$configures" ] && note=$(mktemp 2>/dev/null) || exec "$folder/cmake" "$@"
    # A project that exports its compile commands names its build folder in the note. See commands.cmake.
    trap 'rm -f "$note"' EXIT
    ASCSIM_CONFIGURED=$note "$folder/cmake" "$@" || exit
    [ ! -s "$note" ] || "$toolkit/libexec/ascendc" commands "$(cat "$note")"
    exit
done
echo "cmake: command not found" >&2
exit 127
"""


@dataclass(frozen=True)
class _Link:
    target: Path


# A link, a file's text (a script if it starts with #!), or None for a folder.
_Entry = _Link | str | None


def obtain_toolkit() -> Path:
    """The directory, made or repaired if need be. Raises BuildError."""
    reasons = []
    places = toolkit_places()
    for root in places:
        if ":" in str(root) or ";" in str(root):
            reasons.append(f"{root}: a search path cannot hold : or ;")
            continue
        try:
            if root == places[-1]:
                # The cache may be shared with other users.
                root = own_folder(root.parents[1], root.parent.name) / root.name
            for path, entry in _entries(root).items():
                _place(root / path, entry)
        except OSError as error:
            reasons.append(f"{root}: {error.strerror}")
        else:
            return root
    raise MachineError(f"cannot make the toolkit directory at {reasons[0]}; XDG_DATA_HOME moves it")


def _entries(root: Path) -> dict[str, _Entry]:
    entries = _programs(root) | _libraries(root) | _cmake(root) | _python(root) | _template(root) | _versions()
    entries |= {"include": _Link(native_dir() / "include"), "opp/vendors": None}
    entries |= {f"pkg_inc/{name}": _Link(root / "include" / name) for name in ("base", "op_common")}
    # Libraries copy these into their packages, whatever the chip.
    asc = f"{platform.machine()}-linux/asc"
    entries |= dict.fromkeys(f"{asc}/{each}" for each in ("impl/c_api", "impl/tensor_api", "include/tensor_api"))
    entries |= {f"{asc}/include/c_api": _Link(root / "include/c_api")}
    entries |= dict.fromkeys(("set_env.sh", "../set_env.sh", "bin/setenv.bash"), environment.shell_code(root))
    for target, paths in _aliases().items():
        entries |= dict.fromkeys(paths, _Link(root / target))
    return entries


def _aliases() -> dict[str, list[str]]:
    """Where other releases and older projects expect the same things. Projects often fix their author's machine."""
    machines = [f"{each}-linux" for each in dict.fromkeys((platform.machine(), "x86_64", "aarch64"))]
    packages = (*machines, "runtime", "acllib", "fwkacllib", "compiler")

    def under(folders: Iterable[str], *names: str) -> list[str]:
        return [f"{folder}/{name}" for folder in folders for name in names]

    simulators = under((f"tools/simulator/{chip.name}" for chip in all_chips()), "lib")
    compilers = under((*machines, "compiler", "tools"), "ccec_compiler/bin", "bisheng_compiler/bin")
    return {
        "include": [
            *under((*packages, "asc", "tools/tikicpulib/lib"), "include"),
            "compiler/tikcpp/tikcfw",
            "pkg_inc/runtime",
        ],
        "pkg_inc": under(machines, "pkg_inc"),
        "lib64": [*under(packages, "lib64"), *under((".", *machines), "devlib"), *simulators],
        "bin": [*under(machines, "bin"), *compilers],
        "compiler/tikcpp": under((".", "tools", *machines), "tikcpp"),
        "tools": ["toolkit/tools"],
        "tools/tikicpulib": ["tools/cpudebug"],
        "tools/simulator": under(machines, "simulator"),
        "ascend_toolkit_install.info": under(machines, "ascend_toolkit_install.info"),
        "version.info": under(("compiler", "runtime", "toolkit", "opp"), "version.info"),
    }


def _programs(root: Path) -> dict[str, _Entry]:
    # The package is named outright, because a build may clear or change PYTHONPATH.
    parent = str(_PACKAGE.parent.parent)
    start = f"import sys\nif {parent!a} not in sys.path:\n    sys.path.insert(0, {parent!a})\n"
    start += "import ascsim\nascsim._hold_signals()\n"
    alias = start + "from ascsim.cli import aliases\ndel sys.argv[0]\ngetattr(aliases, sys.argv[0])()\n"
    start += "from ascsim.toolkit.tools import main\nsys.exit(main(sys.argv[1], sys.argv[2:]))\n"
    command = shlex.join([sys.executable, "-P", str(root / "libexec/start.py")])
    names = ("bisheng", "ccec", "npu-smi", "asc_opc", *RUNNERS, *OPERATOR_TOOLS, *INSPECTORS, *ABSENT_TOOLS)
    paths = ["libexec/ascendc", "libexec/operators", "python/site-packages/bin/msopgen", "tools/opbuild/op_build"]
    paths += ["tools/msobjdump/msobjdump", *(f"bin/{name}" for name in names)]
    paths += [f"{folder}/{name}" for folder in _ASC_TOOLS_FOLDERS for name in INSPECTORS]
    paths += ["tools/profiler/bin/msprof", "tools/mssanitizer/bin/mssanitizer", "python/site-packages/bin/msopst"]
    scripts: dict[str, _Entry] = {path: f'#!/bin/sh\nexec {command} {Path(path).name} "$@"\n' for path in paths}
    for name in _ASC_COMMANDS:
        words = shlex.join([sys.executable, "-P", str(root / "libexec/alias.py"), name.replace("-", "_")])
        scripts |= {f"{folder}/asc-{name}": f'#!/bin/sh\nexec {words} "$@"\n' for folder in _ASC_TOOLS_FOLDERS}
    scripts["libexec/alias.py"] = alias
    # Code for the device's own processor, such as a tiling function that a graph runs there, is built for this one.
    compilers = {"gcc": "cc", "g++": "c++"}
    scripts |= {f"{_CROSS_COMPILER}{name}": f'#!/bin/sh\nexec {own} "$@"\n' for name, own in compilers.items()}
    return {"libexec/start.py": start, "bin/cmake": _CMAKE.format(root=shlex.quote(str(root)))} | scripts


def _libraries(root: Path) -> dict[str, _Entry]:
    # Many names lead to each file, which the loader therefore loads once.
    entries: dict[str, _Entry] = {f"lib64/lib{name}.so": _Link(library()) for name in ("ascsim", *TOOLKIT_LIBRARIES)}
    entries |= {f"lib64/lib{name}.so": _Link(operator_library()) for name in OPERATOR_LIBRARIES}
    entries |= {
        f"lib64/lib{name}.a": f'INPUT("{root}/lib64/libascsim.so")\n'
        for name in ("ascendc_runtime", "tiling_api", "rt2_registry", "c_sec")
    }
    entries[f"{_LEGACY}/{platform.machine()}/libophost_comm_legacy.so"] = _Link(library())
    # What kernels for the AI CPU link. Those are left out of a build.
    entries |= dict.fromkeys(("lib64/libaicpu_context.a", "lib64/libbase_ascend_protobuf.a"), "!<arch>\n")
    return entries | {"lib64/ascsim-python": _Link(Path(sys.executable))}


def _python(root: Path) -> dict[str, _Entry]:
    entries: dict[str, _Entry] = dict(python_modules.files(_PACKAGE.parent.parent))
    entries["torch_npu/include"] = _Link(native_dir() / "include")
    entries["torch_npu/lib/libtorch_npu.so"] = _Link(root / "lib64/libascsim.so")
    return {f"python/site-packages/{path}": entry for path, entry in entries.items()}


def _spellings(chip: Chip) -> list[str]:
    """Projects write Ascend910B1, ascend910b1 or ascend910B1, and a series as ascend910b."""
    series = [f"ascend{alias}" for alias in chip.aliases if alias[0].isdigit()]
    return list(dict.fromkeys([chip.name, chip.name.lower(), chip.name[0].lower() + chip.name[1:], *series]))


def _entry_point(root: Path, module: str) -> str:
    return f'set(ASCSIM_TOOLKIT [==[{root}]==])\ninclude("${{ASCSIM_TOOLKIT}}/share/ascsim/{module}.cmake")\n'


def _template(root: Path) -> dict[str, _Entry]:
    """What projects take from the template's folder. They start the scripts with a Python of their own."""
    step = str(root / "libexec/operators")
    entries: dict[str, _Entry] = {"cmake/makeself.cmake": _entry_point(root, "makeself")}
    for name in TEMPLATE_SCRIPTS:
        in_python = f"import os, sys\nos.execv({step!a}, ['operators', 'script', {name!r}, *sys.argv[1:]])\n"
        in_shell = f'#!/bin/sh\nexec {shlex.quote(step)} script {name} "$@"\n'
        entries[f"cmake/util/{name}"] = in_python if name.endswith(".py") else in_shell
    refusal = '#!/bin/sh\necho "$0: run the package\'s .run file, which installs it without this script" >&2\nexit 1\n'
    entries |= dict.fromkeys(("scripts/install.sh", "scripts/upgrade.sh"), refusal)
    return {f"{_TEMPLATE}/{path}": entry for path, entry in entries.items()}


def _cmake(root: Path) -> dict[str, _Entry]:
    entry_point = partial(_entry_point, root)
    chips = ""
    for chip in all_chips():
        macros = " ".join(f"{name}={value}" for name, value in chip.vector_macros.items())
        chips += f"_ascsim_cpu_target({chip.name} NAMES {' '.join(_spellings(chip))} MACROS {macros})\n"
    asc = [f"compiler/{_KERNEL_CMAKE}/{name}.cmake" for name in ("ASCConfig", "ASC_CMake/FindASC")]
    return {
        "share/ascsim": _Link(_PACKAGE / "cmake"),
        "share/redirect.cmake": entry_point("redirect"),
        **dict.fromkeys(["lib64/cmake/ASC/ASCConfig.cmake", *asc], entry_point("asc")),
        f"compiler/{_KERNEL_CMAKE}/ascendc.cmake": entry_point("ascendc"),
        "tools/tikicpulib/lib/cmake/tikicpulib-config.cmake": entry_point("tikicpulib") + chips,
    }


def _versions() -> dict[str, _Entry]:
    version, note = TOOLKIT_VERSION, "simulated_by=ascsim\n"
    packages = ("runtime", "compiler", "opp", "toolkit")
    parts = (
        "runtime",
        "opbase",
        "metadef",
        "ge-compiler",
        "ge-executor",
        "bisheng-compiler",
        "asc-devkit",
        "asc-tools",
    )
    paths = ["version.info", *(f"share/info/{each}/version.info" for each in parts)]
    return {
        **dict.fromkeys(paths, f"Version={version}\nversion_dir={version}\n{note}"),
        "version.cfg": "".join(f"{each}_running_version=[{version}:{version}]\n" for each in packages) + note,
        "ascend_toolkit_install.info": (
            f"package_name=Ascend-cann-toolkit\nversion={version}\narch={platform.machine()}\nos=linux\n{note}"
        ),
        "README": "This is ascsim's simulated toolkit, not the vendor's. `ascsim env` makes and repairs it.\n",
    }


def _place(path: Path, entry: _Entry) -> None:
    if _is_in_place(path, entry):
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    if entry is None:
        path.mkdir(exist_ok=True)
        # Projects' installers leave their vendors' folder read-only.
        path.chmod(path.stat().st_mode | stat.S_IWUSR)
        return
    scratch = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        if isinstance(entry, _Link):
            scratch.symlink_to(entry.target)
        else:
            scratch.write_bytes(os.fsencode(entry))
            scratch.chmod(0o755 if entry.startswith("#!") else 0o644)
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path, ignore_errors=True)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def _is_in_place(path: Path, entry: _Entry) -> bool:
    with suppress(OSError):
        if entry is None:
            return path.is_dir() and bool(path.stat().st_mode & stat.S_IWUSR)
        if isinstance(entry, _Link):
            return path.readlink() == entry.target
        return path.read_bytes() == os.fsencode(entry) and (os.access(path, os.X_OK) or not entry.startswith("#!"))
    return False
