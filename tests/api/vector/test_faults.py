"""The vector calls' own findings, and how bytes with no value travel through them."""

import numpy as np
import pytest
from api.vector.model import AREA, BITS, COUNT, IMAGE, MASK, Request, send


def holding(request, operand, data):
    request.fill(operand, data)
    return request


def at(dst, src0, src1=2 * AREA):
    return (dst, src0, src1, 3 * AREA)


ERRORS = [
    (Request("Adds float", MASK, 64, 257), "invalid-argument", "`repeatTime` of Adds is 257"),
    (Request("Add float", MASK, 129), "invalid-argument", "129"),
    (Request("Add half", MASK, 128, 2, repeat=(8, 8, 256)), "invalid-argument", "repeat stride of `src1`"),
    (Request("Add float", COUNT, 2**32 - 1), "invalid-argument", "4294967295"),
    (Request("Abs float", MASK, 64, block=(0, 1, 1)), "invalid-argument", "block stride of 0"),
    (Request("Cast int32_t float", COUNT, 64), "invalid-argument", "no mode CAST_NONE"),
    (Request("Cast float half", COUNT, 64, extra=(1,)), "invalid-argument", "no mode CAST_RINT"),
    (Request("Cast int4b_t half", COUNT, 63), "invalid-argument", "int4b_t"),
    (Request("Cast half int32_t", COUNT, 64), "uninitialized-read", "scale"),
    (Request("ShiftLeft int16_t", COUNT, 16, scalar=b"\x11"), "invalid-argument", "17"),
    (Request("Compare float", COUNT, 100), "invalid-argument", "whole repeats of 64"),
    (Request("Compare int32_t", COUNT, 64), "not-on-device", "only for equality"),
    (Request("Select float", COUNT, 64, extra=(1,)), "invalid-argument", "two tensors"),
    (Request("MrgSort float", extra=(4, 4, 4, 4, 0, 5)), "invalid-argument", "`validBit`"),
    (Request("GatherMask float", MASK, extra=(8,)), "invalid-argument", "src1Pattern"),
    (Request("Cast int8_t float", COUNT, 64, extra=(1,)), "not-on-device", "int8_t"),
    (Request("Add bfloat16_t", COUNT, 64), "not-on-device", "bfloat16_t"),
    (Request("Transpose float", extra=(0, 0, 16, 16, 10)), "not-on-device", "16-bit"),
    (Request("Add float", COUNT, 64, at=at(32, 0)), "operand-overlap", "partly overlaps"),
    (Request("Add float", COUNT, 256, at=at(256, 0)), "operand-overlap", "repeat 1 of Add"),
    (Request("Add float", MASK, 64, 2, at=at(0, 0), repeat=(0, 0, 8)), "operand-overlap", "`src0`"),
    (Request("Div float", MASK, 64, 2, at=at(0, AREA, 0), repeat=(0, 8, 0)), "operand-overlap", "`src1`"),
    (Request("Cast float half", COUNT, 256, at=at(0, 0)), "operand-overlap", "wider elements"),
    (Request("Select float", COUNT, 64, at=at(32, 0), extra=(2,)), "operand-overlap", "partly overlaps"),
    (Request("Gather float", COUNT, 128, at=at(0, 0)), "operand-overlap", "shares bytes"),
    (Request("Brcb float", at=at(0, 0)), "operand-overlap", "shares bytes"),
    (Request("MrgSort float", at=at(0, 0), extra=(4, 4, 4, 4, 0, 15)), "operand-overlap", "shares bytes"),
    (holding(Request("Gather float", COUNT, 8), 2, np.arange(8, dtype=np.uint32)), "misaligned", "element 1 of"),
    (Request("Gather float", COUNT, 8, extra=(2,)), "misaligned", "base offset"),
    (Request("TransDataTo5HD float", extra=(0, 0, 0, 1)), "misaligned", "entry 1 of"),
    (Request("Transpose float", extra=(1, 2, 1, 3, 11)), "misaligned", "12 bytes"),
    (Request("ReduceRepeatMAX float", MASK, 64, at=at(4, AREA)), "misaligned", "ReduceRepeat"),
    (holding(Request("Gather float", COUNT, 8), 2, np.full(8, 2**30, np.uint32)), "out-of-bounds", "Gather"),
    (Request("Abs float", MASK, 64, 255, block=(1, 65535, 1)), "out-of-bounds", "Abs"),
]
WARNINGS = [
    (Request("Add float", MASK, 65), "invalid-argument", "only 64 lanes"),
    (Request("And int32_t", COUNT, 64), "invalid-argument", "16-bit halves"),
    (Request("Cast float half", COUNT, 64, at=at(0, 0)), "operand-overlap", "wider elements"),
    (Request("Add float", COUNT, 64, at=at(0, 32)), "operand-overlap", "partly overlaps"),
    (Request("Add float", MASK, 64, at=at(0, 0, 32), block=(1, 2, 2)), "operand-overlap", "partly overlaps"),
    (
        holding(Request("Gather float", COUNT, 128, at=at(0, 0)), 2, 4 * (np.arange(128, dtype=np.uint32) ^ 1)),
        "operand-overlap",
        "shares bytes",
    ),
    (Request("SelectOverScratch"), "operand-overlap", "184 KiB"),
]


@pytest.mark.parametrize(
    ("call", "rule", "words", "severity"),
    [
        pytest.param(*row, severity, id=f"{row[0].name}: {row[2]}")
        for rows, severity in ((ERRORS, "error"), (WARNINGS, "warning"))
        for row in rows
    ],
)
def test_fault_is_named(probe, call, rule, words, severity):
    first = send(probe, [call]).findings[0]
    assert (first.rule, first.severity) == (rule, severity)
    assert words in first.message
    assert first.help


def test_legal_look_alikes_are_silent(probe):
    ran = send(
        probe,
        [
            Request("Add float", COUNT, 64, at=at(0, 0, 256)),
            Request("Add float", COUNT, 256, at=at(0, 256)),
            Request("Add float", MASK, 32, 8, at=at(0, 0, 128)),
            Request("Mul float", MASK, 8, 4, at=at(0, 0), block=(1, 0, 0)),
            Request("Add float", MASK, 0, 8, at=at(0, 32)),
            Request("Add float", COUNT, 0, at=at(0, 32)),
            Request("ReduceRepeatSUM float", MASK, 64, 4, at=at(AREA, AREA), repeat=(1, 8, 8)),
            Request("ReduceSum half", COUNT, 100, at=at(2, AREA)),
        ],
    )
    assert (ran.status, ran.findings) == ("ok", [])


def test_a_wrapped_repeat_count_runs_as_on_the_device(probe):
    ran = send(probe, [Request("Duplicate float", MASK, 64, 258, scalar=np.float32(1).tobytes())])
    assert np.frombuffer(ran.output, np.float32).sum() == 2 * 64


# In each pair, the hole in src0 reaches the stored result of the second call only.
HOLE = {"hole": (AREA + 128, AREA + 256)}
TAKE_FIRST = np.full(8, 255, np.uint8)
TRAVEL = [
    (Request("Add float", MASK, 32, stored=(0, 256), **HOLE), Request("Add float", MASK, 48, stored=(0, 256), **HOLE)),
    (
        Request("Add float", BITS, 2**32 - 2, stored=(0, 256), **HOLE),
        Request("Add float", BITS, 2**56 - 2**40, stored=(0, 256), **HOLE),
    ),
    (
        Request("Cast half float", COUNT, 64, stored=(0, 64), **HOLE),
        Request("Cast half float", COUNT, 64, stored=(64, 128), **HOLE),
    ),
    (
        Request("ReduceSum float", COUNT, 32, stored=(0, 32), **HOLE),
        Request("ReduceSum float", COUNT, 33, stored=(0, 32), **HOLE),
    ),
    (
        Request("ReduceRepeatMAX float", MASK, 32, 2, repeat=(4, 4, 0), stored=(0, 32), **HOLE),
        Request("ReduceRepeatMAX float", MASK, 32, 2, repeat=(4, 4, 0), stored=(32, 64), **HOLE),
    ),
    (
        Request("Select float", COUNT, 64, extra=(2,), stored=(0, 256), **HOLE),
        holding(Request("Select float", COUNT, 64, extra=(2,), stored=(0, 256), **HOLE), 3, TAKE_FIRST),
    ),
    (
        Request("Gather float", COUNT, 16, extra=(124,), stored=(0, 64), **HOLE),
        Request("Gather float", COUNT, 16, extra=(128,), stored=(0, 64), **HOLE),
    ),
    (
        Request("Brcb float", repeats=5, stored=(0, 1024), **HOLE),
        Request("Brcb float", repeats=5, stored=(1024, 1280), **HOLE),
    ),
    (
        Request("GatherMask float", COUNT, 32, extra=(7,), stored=(0, 256), **HOLE),
        Request("GatherMask float", COUNT, 64, extra=(7,), stored=(0, 256), **HOLE),
    ),
    (
        Request("Sort32 float", repeats=2, stored=(0, 256), **HOLE),
        Request("Sort32 float", repeats=2, stored=(256, 512), **HOLE),
    ),
]


@pytest.mark.parametrize(("clean", "spoiled"), TRAVEL, ids=[pair[0].name for pair in TRAVEL])
def test_unwritten_bytes_reach_only_the_results_that_use_them(probe, clean, spoiled):
    assert send(probe, [clean]).findings == []
    assert send(probe, [spoiled]).rules == ["uninitialized-read"]


def test_an_unknown_call_fails_the_probe(probe):
    assert send(probe, [Request("Nothing", stored=(0, IMAGE))]).rules == ["assertion"]
