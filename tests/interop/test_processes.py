"""Modules in other processes, and the status that a process ends with."""

import copy
import pickle
import tempfile
from pathlib import Path

import numpy as np
import pytest

import ascsim

OPERATOR = Path(__file__).parents[2] / "examples/operator"
ONE = '#include "kernel_operator.h"\n__global__ __vector__ void one(__gm__ float* out) { out[0] = %d; }\n'


@pytest.fixture
def temporary():
    """Its path is short enough for a fork server's socket, which pytest's own may not be."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@pytest.mark.parametrize("method", ["spawn", "fork", "forkserver"])
def test_workers_launch_and_their_errors_come_back(script, line_of, temporary, method):
    done = script(
        f"""
        import multiprocessing, numpy as np, ascsim
        x = np.arange(128, dtype=np.float32)
        def work(kernel, total):
            z = np.zeros(128, np.float32)
            kernel(x, x, z, total)
            return z
        def axpy(operator):
            return operator(x, x, 2.0)
        if __name__ == "__main__":
            module, operators = ascsim.load(KERNELS), ascsim.load({str(OPERATOR)!r})
            try:
                module.fault[1](np.zeros(2048, np.int32), 1, 0)
            except ascsim.KernelError:
                pass
            with multiprocessing.get_context({method!r}).Pool(1) as pool:
                assert (pool.apply(work, (module.add[2], 128)) == 2 * x).all()
                assert (pool.apply(axpy, (operators.AxpyCustom,)) == 3 * x).all()
                try:
                    pool.apply(work, (module.add[2], 192))
                except ascsim.KernelError as error:
                    print(error.findings[0].location.line)
                pool.close()
                pool.join()
            assert (work(module.add[2], 128) == 2 * x).all()
        """,
        env={"TMPDIR": str(temporary)},
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, f"{line_of('load')}\n", "")
    assert not list(temporary.iterdir())


def test_a_fork_while_another_thread_launches(script):
    done = script("""
        import os, threading, numpy as np, ascsim
        module, x, done = ascsim.load(KERNELS, timeout=1), np.ones(1 << 15, np.float32), threading.Event()
        def busy():
            while not done.wait(0.0001):
                module.add[8](x, x, x.copy(), x.size)
        thread = threading.Thread(target=busy)
        thread.start()
        for turn in range(10):
            if (child := os.fork()) == 0:
                z = np.zeros_like(x)
                module.add[8](x, x, z, x.size)
                try:
                    module.fault[1](np.zeros(2048, np.int32), 1 if turn else 2, 0)
                except ascsim.KernelError:
                    os._exit(int(z.min()))
                os._exit(0)
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), end="", flush=True)
        done.set()
        """)
    assert (done.returncode, done.stdout) == (0, "2" * 10), done.stderr


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_the_workers_of_a_data_loader(script, method):
    done = script(f"""
        import torch, ascsim, ascsim.torch
        class Doubled(torch.utils.data.Dataset):
            def __init__(self):
                self.add = ascsim.load(KERNELS).add[1]
            def __len__(self):
                return 2
            def __getitem__(self, index):
                x = torch.full((64,), float(index), device="npu")
                self.add(x, x, z := torch.empty_like(x), 64)
                return z if index else z.cpu()
        if __name__ == "__main__":
            Doubled()[1]
            loader = torch.utils.data.DataLoader(
                Doubled(), 1, num_workers=1, multiprocessing_context={method!r}, timeout=60
            )
            print([(each.device.type, each.sum().item()) for each in loader])
        """)
    assert (done.returncode, done.stdout) == (0, "[('cpu', 0.0), ('npu', 128.0)]\n"), done.stderr


def test_a_copy_runs_the_code_that_was_loaded_or_refuses(tmp_path):
    source, out = tmp_path / "one.asc", np.zeros(1, np.float32)
    source.write_text(ONE % 1)
    kernel = ascsim.load(source).one[1]
    pickle.loads(pickle.dumps(kernel))(out)
    assert out[0] == 1
    source.write_text(ONE % 2)
    copy.deepcopy(kernel)(out)
    assert out[0] == 1
    with pytest.raises(RuntimeError, match=r"one\.asc has changed since it was loaded"):
        pickle.loads(pickle.dumps(kernel))(out)


FREES_TWICE = """
import multiprocessing, sys
def free_twice():
    import acl
    acl.init(), acl.rt.set_device(0)
    pointer, _ = acl.rt.malloc(64, 0)
    acl.rt.free(pointer), acl.rt.free(pointer)
    print("done", end=" ")
def in_worker(method):
    worker = multiprocessing.get_context(method).Process(target=free_twice)
    worker.start(), worker.join()
    print(worker.exitcode)
if __name__ == "__main__":
    """


@pytest.mark.parametrize(
    ("statement", "status", "printed"),
    [
        ("free_twice()", 1, "done "),
        ("free_twice(); sys.exit(0)", 1, "done "),
        ("free_twice(); sys.exit(7)", 7, "done "),
        ("import acl; in_worker('fork')", 0, "done 1\n"),
        ("in_worker('fork')", 0, "done 1\n"),
        ("in_worker('spawn')", 0, "done 1\n"),
        ("in_worker('forkserver')", 0, "done 1\n"),
    ],
)
def test_an_error_that_nothing_raised_fails_its_process(script, toolkit_environment, statement, status, printed):
    done = script(FREES_TWICE + statement, env=toolkit_environment)
    assert (done.returncode, done.stdout) == (status, printed), done.stderr
    assert done.stderr.count("error[use-after-free]") == 1


def test_a_suppressed_error_does_not(script, toolkit_environment):
    done = script(FREES_TWICE + "free_twice()", env=toolkit_environment | {"ASCSIM_IGNORE": "use-after-free"})
    assert done.returncode == 0, done.stderr
