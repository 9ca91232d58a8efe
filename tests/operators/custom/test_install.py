"""An installation is whole, or leaves the earlier one whole."""

import errno
import os
import subprocess
import zipfile
from pathlib import Path

import pytest

from ascsim.operators.install import install
from ascsim.operators.installed import LIBRARY, MANIFEST, priorities
from ascsim.operators.parts import Manifest
from ascsim.source.errors import BuildError
from ascsim.toolkit.installer import installer_of, run_installer

OLD = {LIBRARY: b"old", MANIFEST: b"{}", "op_api/include/aclnn_old.h": b""}
NEW = {LIBRARY: b"new" * 1000, MANIFEST: b"{}", "op_api/include/aclnn_new.h": b""}


def tree(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def prefix(tmp_path):
    prefix = tmp_path / "it's my $HOME 算子"
    install(OLD, "customize", prefix)
    return prefix


def test_it_replaces_the_earlier_one_and_puts_a_new_vendor_first(prefix):
    folder = install(NEW, "customize", prefix)
    install(OLD, "other", prefix)
    assert [path.name for path in (folder / "op_api/include").iterdir()] == ["aclnn_new.h"]
    assert priorities(prefix / "vendors") == ["other", "customize"]
    assert sorted(os.listdir(prefix / "vendors")) == ["config.ini", "customize", "other"]


def test_its_scripts_keep_the_path_as_text(prefix):
    folder = prefix / "vendors/customize"
    alone = 'source "$0/bin/set_env.bash"; printenv LD_LIBRARY_PATH'
    found = subprocess.check_output(["bash", "-euc", alone, folder], env={"PATH": os.environ["PATH"]}, text=True)
    assert found == f"{folder}/op_api/lib\n"
    # Harnesses read these lines without a shell.
    exports = [
        line for line in (folder / "bin/set_env.bash").read_text().splitlines() if "export LD_LIBRARY_PATH=" in line
    ]
    assert [line.endswith(":${LD_LIBRARY_PATH}") for line in exports] == [True]
    script = 'source "$0/bin/set_env.bash"; printf %s "$ASCEND_CUSTOM_OPP_PATH"; bash "$0/scripts/uninstall.sh"'
    variables = {"PATH": os.environ["PATH"], "ASCEND_CUSTOM_OPP_PATH": "/before"}
    assert subprocess.check_output(["bash", "-euc", script, folder], env=variables, text=True) == f"{folder}:/before"
    assert os.listdir(prefix / "vendors") == ["config.ini"]


@pytest.mark.parametrize("failing", range(5))
def test_a_full_disk(prefix, monkeypatch, failing):
    before, writes, write = tree(prefix), iter(range(99)), Path.write_bytes

    def write_until_full(path, content):
        if next(writes) == failing:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        write(path, content)

    monkeypatch.setattr(Path, "write_bytes", write_until_full)
    with pytest.raises(BuildError, match="No space left on device; nothing there has changed"):
        install(NEW, "customize", prefix)
    assert tree(prefix) == before


@pytest.mark.parametrize("damage", [lambda data: data[:-30], lambda data: data.replace(b"newnew", b"newold", 1)])
def test_a_damaged_installer(prefix, tmp_path, damage):
    before = tree(prefix)
    (tmp_path / "x.run").write_bytes(damage(installer_of(NEW, "customize", tmp_path)))
    with pytest.raises(BuildError, match="is damaged, so nothing is installed"):
        run_installer(tmp_path / "x.run", [f"--install-path={prefix}"])
    assert tree(prefix) == before


def test_an_installer_writes_nothing_outside_its_folder(prefix, tmp_path):
    (tmp_path / "x.run").write_bytes(installer_of(NEW, "customize", tmp_path))
    with zipfile.ZipFile(tmp_path / "x.run", "a") as archive:
        archive.writestr("customize/../../stray", "")
    before = tree(tmp_path)
    with pytest.raises(BuildError, match="is damaged"):
        run_installer(tmp_path / "x.run", ["--install-path", str(prefix)])
    assert tree(tmp_path) == before


def test_a_folder_of_someone_elses_is_kept(prefix):
    (prefix / "vendors/customize" / MANIFEST).unlink()
    before = tree(prefix)
    with pytest.raises(BuildError, match="holds files that ascsim did not install"):
        install(NEW, "customize", prefix)
    assert tree(prefix) == before


@pytest.mark.parametrize("vendor", ["", "..", "a/b", "a,b", "-x"])
def test_a_vendors_name_is_a_plain_word(prefix, vendor):
    with pytest.raises(BuildError, match="a vendor's name"):
        install(NEW, vendor, prefix)


def test_a_librarys_own_package_drops_no_operator_unless_it_is_told_to(prefix):
    whole = NEW | {MANIFEST: Manifest([], [], is_whole=True).dump()}
    before = tree(prefix)
    with pytest.raises(BuildError, match=r"aclnn_old\.h, which this package lacks"):
        install(whole, "customize", prefix)
    assert tree(prefix) == before
    assert (install(whole, "customize", prefix, may_replace=True) / LIBRARY).read_bytes() == NEW[LIBRARY]
