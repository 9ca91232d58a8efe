"""Each of many broken programs gets the verdict that it was written for, and leaves nothing behind."""

import signal
from collections import Counter
from xml.etree import ElementTree

from batch.programs import assert_verdicts, lines_in, write_batch
from leftovers import wait_until


def test_five_hundred_jobs_with_the_command_killed_twice(scene):
    manifest, expected = write_batch(scene.folder, 500)
    output = scene.folder / "results.jsonl"
    words = ("batch", manifest.name, "--output", output.name, "--junit", "junit.xml", "-j", 3)
    finished = b""
    for lines, number in ((40, signal.SIGKILL), (90, signal.SIGINT)):
        process = scene.start(*words)
        wait_until(lambda lines=lines: output.exists() and output.read_bytes().count(b"\n") >= lines, 600)
        process.send_signal(number)
        assert "Traceback" not in process.communicate()[1]
        scene.assert_clean_soon()
        assert output.read_bytes().startswith(finished)
        finished = output.read_bytes()
    assert process.returncode == 130

    done = scene.run(*words)
    assert not scene.leftovers()
    assert output.read_bytes().startswith(finished)
    assert done.stderr.count("/500] ") == 500 - finished.count(b"\n")
    assert_verdicts(output, expected)

    statuses = Counter(each.status for each in expected.values())
    wrong = 500 - statuses["ok"] - statuses["unsupported"]
    rows = [line.split() for line in done.stdout.splitlines()]
    assert done.returncode == 1
    assert done.stdout.startswith(f"500 jobs: {statuses['ok']} right, {wrong} wrong, {statuses['unsupported']} that")
    assert all([status, str(count)] in rows for status, count in statuses.items())
    assert ["pipe-race", str(sum(each.rule == "pipe-race" for each in expected.values()))] in rows

    (suite,) = ElementTree.parse(scene.folder / "junit.xml").getroot()
    counts = (500, wrong, statuses["unsupported"])
    assert tuple(int(suite.get(name)) for name in ("tests", "failures", "skipped")) == counts
    assert tuple(len(suite.findall(path)) for path in ("testcase", "*/failure", "*/skipped")) == counts

    race = next(line for line in lines_in(output) if line["name"].startswith("race-"))
    assert race["findings"][0]["location"] == {"file": "common/scale.h", "line": 3}
    assert race["findings"][0]["stack"][0]["file"] == race["source"] == "源 码/behaviours.asc"
