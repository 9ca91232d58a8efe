"""Speaks to gdb as an editor does."""

import json
import os
import re
import selectors
import subprocess
import time

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[\w-]+=|[][{},]')
SECONDS = 120


def _text(quoted):
    return quoted[1:-1].encode("latin-1").decode("unicode_escape").encode("latin-1").decode(errors="replace")


def fields(record):
    """A record's results. The names of a list's items are dropped."""
    words, opened = [], ["{"]
    for token in _TOKEN.findall(record.partition(",")[2]):
        if token[0] == '"':
            words.append(json.dumps(_text(token)))
        elif token[-1] == "=":
            words.append(f'"{token[:-1]}":' if opened[-1] == "{" else "")
        else:
            words.append(token)
            opened = [*opened, token] if token in "[{" else opened[:-1] if token in "]}" else opened
    return json.loads(f"{{{''.join(words)}}}")


class Session:
    """`said` is what the debug console has shown since the last command."""

    def __init__(self, command, cwd):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self.process = subprocess.Popen([*command, "--interpreter=mi"], cwd=cwd, bufsize=0, **pipes)
        self.said, self._unread, self._count = "", b"", 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate(b"-gdb-exit\n", timeout=SECONDS)

    def _line(self):
        end = time.monotonic() + SECONDS
        with selectors.DefaultSelector() as selector:
            selector.register(self.process.stdout, selectors.EVENT_READ)
            while b"\n" not in self._unread:
                more = selector.select(end - time.monotonic()) and os.read(self.process.stdout.fileno(), 1 << 16)
                assert more, f"gdb is silent after: {self.said}"
                self._unread += more
        line, _, self._unread = self._unread.partition(b"\n")
        line = line.decode("latin-1")
        self.said += _text(line[1:]) if line[:2] in ('~"', '&"') else ""
        assert "Python Exception" not in line and "Traceback" not in line, line
        return line

    def ask(self, command):
        self.said = ""
        self._count += 1
        self.process.stdin.write(f"{self._count}{command}\n".encode())
        while not (line := self._line()).startswith(f"{self._count}^"):
            assert not line.startswith("*stopped"), line
        assert "^error" not in line, (command, line)
        return fields(line)

    def console(self, command):
        self.ask(f"-interpreter-exec console {json.dumps(command)}")
        return self.said

    def go(self, command):
        """Returns the stop. An editor takes the first that it hears of, so there must be no other."""
        self.ask(command)
        while not (line := self._line()).startswith("*stopped"):
            pass
        return fields(line)

    def stack(self):
        self.frames = self.ask("-stack-list-frames 0 1000")["stack"]
        return [(each["func"], int(each["line"])) for each in self.frames]

    def variable(self, expression, frame=0):
        """Its summary and its children, as in the list of variables."""
        made = self.ask(f"-var-create --thread 1 --frame {frame} - * {json.dumps(expression)}")
        summary = self.ask(f"-data-evaluate-expression --thread 1 --frame {frame} {json.dumps(expression)}")["value"]
        children = self.ask(f"-var-list-children --simple-values {made['name']}").get("children", [])
        self.ask(f"-var-delete {made['name']}")
        return summary, {each["exp"]: each.get("value") for each in children}
