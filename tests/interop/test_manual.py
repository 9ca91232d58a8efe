import shutil
import subprocess
import sys
from pathlib import Path


def test_the_code_of_the_python_page_runs(tmp_path, blocks_of, toolkit_environment, cli):
    folder = shutil.copytree(Path(__file__).parents[2] / "examples", tmp_path / "examples")
    (folder / "test_page.py").write_text("\n".join(blocks_of("python.md", "python")))
    command = [sys.executable, "-P", "-m", "pytest", "-s", "-p", "ascsim.interop.pytest_plugin", "test_page.py"]
    done = subprocess.run(command, cwd=folder, env=toolkit_environment, capture_output=True, text=True, timeout=600)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    line = next(n for n, text in enumerate((folder / "add.asc").read_text().splitlines(), 1) if "DataCopy(zGm" in text)
    assert f"out-of-bounds {line} None\n" in done.stdout
    assert "2 passed" in done.stdout
    assert "add" in cli("report", "--input", "profile", cwd=folder).stdout
