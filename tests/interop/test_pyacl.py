import textwrap
from pathlib import Path

import pytest

HERE = Path(__file__).parent
START = """\
import struct, acl, numpy as np
def ok(result):
    *values, code = result if isinstance(result, tuple) else (result,)
    assert code == 0, (code, acl.get_recent_err_msg())
    return values[0] if len(values) == 1 else values
def upload(data):
    pointer = ok(acl.rt.malloc(len(data), 0))
    ok(acl.rt.memcpy(pointer, len(data), acl.util.bytes_to_ptr(data), len(data), 1))
    return pointer
def download(pointer, count):
    out = np.zeros(count, np.float32)
    ok(acl.rt.memcpy(acl.util.numpy_to_ptr(out), out.nbytes, pointer, out.nbytes, 2))
    return out
ok(acl.init())
ok(acl.rt.set_device(0))
context = ok(acl.rt.create_context(0))
stream = ok(acl.rt.create_stream())
"""


@pytest.fixture
def run(script, toolkit_environment):
    def run(text, status=0):
        done = script(START + textwrap.dedent(text), env=toolkit_environment)
        assert done.returncode == status, done.stderr
        return done

    return run


def test_devices_memory_events_and_callbacks(run):
    done = run(
        """
        assert (acl.get_soc_name(), ok(acl.rt.get_device_count())) == ("Ascend910B3", 8)
        assert ok(acl.rt.get_context()) == context
        free, total = ok(acl.rt.get_mem_info(0))
        device, host = upload(np.arange(8, dtype=np.float32).tobytes()), ok(acl.rt.malloc_host(32))
        assert ok(acl.rt.get_mem_info(0)) == [free - 64, total]
        start, end = ok(acl.rt.create_event()), ok(acl.rt.create_event())
        ok(acl.rt.record_event(start, stream))
        ok(acl.rt.memset_async(device, 32, 0, 8, stream))
        ok(acl.rt.memcpy_async(host, 32, device, 32, 2, stream))
        ok(acl.rt.record_event(end, stream))
        ok(acl.rt.synchronize_event(end))
        assert ok(acl.rt.event_elapsed_time(start, end)) > 0
        print(acl.util.ptr_to_numpy(host, [2, 4], 11).tolist(), acl.util.ptr_to_bytes(host + 8, 4))

        def serve(arguments):
            acl.rt.set_context(context)
            acl.rt.process_report(20000)
        thread = ok(acl.util.start_thread(serve, []))
        ok(acl.rt.subscribe_report(thread, stream))
        ok(acl.rt.launch_callback(print, ["called"], 1, stream))
        ok(acl.rt.synchronize_stream(stream))
        ok(acl.util.stop_thread(thread))
        ok(acl.rt.unsubscribe_report(thread, stream))

        print(acl.rt.malloc(0, 0), acl.rt.free(device), acl.rt.free(device) != 0)
        for wrong in ("acl.rt.malloc(-1, 0)", "acl.rt.free('x')", "acl.rt.malloc(1)", "acl.mdl"):
            try:
                eval(wrong)
            except Exception as error:
                print(error)
        assert acl.rt.destroy_stream(stream) == acl.rt.destroy_context(context) == acl.rt.reset_device(0) == 0
        ok(acl.finalize())
    """,
        status=1,
    )
    assert done.stdout.splitlines() == [
        r"[[0.0, 0.0, 2.0, 3.0], [4.0, 5.0, 6.0, 7.0]] b'\x00\x00\x00@'",
        "['called']",
        "(0, 100000) 0 True",
        "acl.rt.malloc: argument `size` cannot hold -1",
        "acl.rt.free: argument `devPtr` cannot be a str",
        "acl.rt.malloc(size, policy) takes 2 arguments, and is given 1",
        "ascsim does not implement acl.mdl",
    ]
    assert done.stderr.count("error[use-after-free]") == 1
    assert "print(acl.rt.malloc(0, 0), acl.rt.free(device)" in done.stderr


def test_launches(run, cli, line_of):
    assert cli("exec", "--", "bisheng", "--aicore-only", HERE / "kernels.asc", "-o", "kernels.o").returncode == 0
    done = run(
        """
        add = ok(acl.rt.binary_get_function(ok(acl.rt.binary_load_from_file("kernels.o", [])), "add"))
        x, z = upload(np.arange(128, dtype=np.float32).tobytes()), ok(acl.rt.malloc(512, 0))
        for total in (1 << 28, 128):
            arguments = struct.pack("QQQI", x, x, z, total)
            ok(acl.rt.launch_kernel(add, 2, upload(arguments), len(arguments), stream))
            print(acl.rt.synchronize_stream(stream))
        assert download(z, 128).tolist() == list(range(0, 256, 2))

        handle = ok(acl.rt.kernel_args_init(add))
        for value in (struct.pack("Q", x), struct.pack("Q", z), struct.pack("Q", z), struct.pack("I", 128)):
            ok(acl.rt.kernel_args_append(handle, acl.util.bytes_to_ptr(value), len(value)))
        ok(acl.rt.kernel_args_finalize(handle))
        ok(acl.rt.launch_kernel_with_config(add, 2, stream, [], handle, 0))
        ok(acl.rt.synchronize_stream(stream))
        assert download(z, 128).tolist() == list(range(0, 384, 3))
    """,
        status=1,
    )
    assert done.stdout == "507035\n0\n"
    assert f"kernels.asc:{line_of('load')}" in done.stderr


def test_a_single_operator(run, cli, tmp_path, monkeypatch):
    example = HERE.parents[1] / "examples/operator"
    assert cli("build", example, "-o", "opp").returncode == 0
    monkeypatch.setenv("ASCEND_CUSTOM_OPP_PATH", str(tmp_path / "opp/vendors/customize"))
    atc = ["atc", f"--singleop={example}/single.json", "--output=models", "--soc_version=Ascend910B3"]
    assert cli("exec", "--", *atc).returncode == 0
    done = run("""
        x = np.arange(300 * 1001, dtype=np.float32)
        pointers = [upload(x.tobytes()), upload(x.tobytes()), ok(acl.rt.malloc(x.nbytes, 0))]
        buffers = [acl.create_data_buffer(each, x.nbytes) for each in pointers]
        shapes = [acl.create_tensor_desc(0, [300, 1001], 2) for _ in pointers]
        assert acl.get_tensor_desc_size(shapes[0]) == acl.get_data_buffer_size(buffers[0]) == x.nbytes
        assert ok(acl.get_tensor_desc_dim_v2(shapes[0], 1)) == 1001
        attributes = acl.op.create_attr()
        ok(acl.op.set_attr_float(attributes, "alpha", 0.5))
        ok(acl.op.set_model_dir("models"))
        ok(acl.op.execute_v2("AxpyCustom", shapes[:2], buffers[:2], shapes[2:], buffers[2:], attributes, stream))
        ok(acl.rt.synchronize_stream(stream))
        assert np.array_equal(download(acl.get_data_buffer_addr(buffers[2]), x.size), 1.5 * x)
        acl.op.destroy_attr(attributes)
    """)
    assert done.stderr == ""
