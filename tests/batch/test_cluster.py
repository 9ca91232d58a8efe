"""The same verdicts from a real Dask scheduler and workers, on loopback and with no dashboard."""

import json
import shutil
import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest
from batch.programs import assert_verdicts, write_batch
from batch.test_manifest import assert_jobs_ran, write_jobs
from distributed import Client
from leftovers import Scene, wait_until

# Even with no dashboard, each serves HTTP: on all interfaces, unless it is given an address.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(tmp_path_factory):
    with Scene(tmp_path_factory.mktemp("cluster")) as scene:
        started = []

        def start(*words):
            variables = scene.env | {"DASK_TEMPORARY_DIRECTORY": str(scene.folder)}
            command = [sys.executable, "-m", "dask", *words, *LOOPBACK]
            started.append(subprocess.Popen(command, env=variables, cwd=scene.folder, stderr=subprocess.DEVNULL))
            return started[-1]

        def start_worker():
            return start("worker", address, "--nthreads", "1", "--no-nanny")

        file = scene.folder / "scheduler.json"
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", file)
        address = json.loads(wait_until(lambda: file.exists() and file.read_text()))["address"]
        yield SimpleNamespace(scene=scene, address=address, scheduler=scheduler, start_worker=start_worker)
        for process in started:
            process.kill()
            process.wait()


def wait_for_lines(path, count):
    wait_until(lambda: path.exists() and path.read_bytes().count(b"\n") >= count, 600)


def assert_only_dask_is_left(cluster):
    scene = cluster.scene
    wait_until(lambda: all("dask" in each.cmdline() for each in scene.processes()), 30)
    wait_until(lambda: not [*scene.temporary.glob("ascsim-*")], 30)


def test_a_worker_and_the_command_are_killed_part_way(scene, cluster):
    manifest, expected = write_batch(scene.folder, int(scene.env.get("ASCSIM_TESTS_CLUSTER_JOBS", 40)))
    workers = [cluster.start_worker() for _ in range(3)]
    output = scene.folder / "results.jsonl"
    words = ("batch", manifest.name, "-o", output.name, "--scheduler", cluster.address)
    process = scene.start(*words)
    wait_for_lines(output, 4)
    process.kill()
    process.communicate()
    finished = output.read_bytes()

    process = scene.start(*words, stderr=subprocess.DEVNULL)
    wait_for_lines(output, finished.count(b"\n") + 8)
    workers[0].kill()
    process.communicate(timeout=1200)
    assert process.returncode == 1 and output.read_bytes().startswith(finished)
    assert_verdicts(output, expected)
    scene.assert_clean_soon()
    assert_only_dask_is_left(cluster)


def test_files_are_sent_along(scene, cluster):
    write_jobs(scene.folder / "jobs")
    process = scene.start("batch", "jobs/jobs.toml", "-o", "out.jsonl", "--scheduler", cluster.address, "-j", 99)
    # No worker exists until the jobs have been sent, and by then their files are gone.
    with Client(cluster.address) as client:
        wait_until(lambda: client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)) == 5)
    shutil.move(scene.folder / "jobs", scene.folder / "hidden")
    cluster.start_worker()
    assert "waiting for one" in process.communicate(timeout=300)[1]
    assert_jobs_ran(scene.folder / "hidden", scene.folder / "out.jsonl")


def test_a_scheduler_that_goes(scene, cluster):
    (scene.folder / "a.c").write_text("int main() {}\n")
    process = scene.start("batch", "a.c", "-o", "out.jsonl", "--scheduler", cluster.address)
    assert any("waiting for one" in line for line in process.stderr)
    cluster.scheduler.kill()
    errors = process.communicate(timeout=120)[1]
    assert process.returncode == 2 and "has gone" in errors and "Traceback" not in errors


def test_a_scheduler_that_is_not_there(scene):
    (scene.folder / "a.c").write_text("int main() {}\n")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        done = scene.run("batch", "a.c", "-o", "out.jsonl", "--scheduler", address)
    assert done.returncode == 2 and f"cannot reach a Dask scheduler at {address}" in done.stderr


def test_a_result_is_kept_while_the_workers_files_are_unchanged(scene, cluster):
    data = cluster.scene.folder / "data"
    data.write_text("0")
    faulty = scene.run("explain", "pipe-race", "--example", "faulty").stdout
    (scene.folder / "race.asc").write_text(faulty.replace(";", "; /* ascsim: ignore[pipe-race] */"))
    (scene.folder / "jobs.json").write_text(json.dumps([{"command": f"exit $(cat {data})"}, {"source": "race.asc"}]))
    cluster.start_worker()
    words = ("batch", "jobs.json", "-o", "out.jsonl", "--scheduler", cluster.address, "--no-suppression-comments")
    assert scene.run(*words).stdout.startswith("2 jobs: 1 right, 1 wrong\n")
    assert "holds 2 already judged" in scene.run(*words).stderr
    data.write_text("1")
    done = scene.run(*words)
    assert "1 to be judged again, because a file has changed on the workers" in done.stderr
    assert done.stdout.startswith("2 jobs: 0 right, 2 wrong\n")
