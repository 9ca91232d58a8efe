"""The hardware's terms. The table is Python, because a project's own Python may have no reader of TOML."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class Term(NamedTuple):
    """A finding that uses it explains it by its `brief`, and `ascsim explain` prints `about` too."""

    name: str
    brief: str
    about: str
    also: Sequence[str] = ()  # Other names for `ascsim explain`.
    pattern: str = ""  # What finds it in a finding, if its name does not.
    rules: Sequence[str] = ()  # The only ones in whose findings it means this.
    is_common: bool = False  # It is an everyday word too, so it is not looked for.
    needs: Sequence[str] = ()  # The terms that its brief uses.


TERMS = (
    Term(
        "GM",
        "global memory: the chip's large, slow memory, which all cores share",
        "The host allocates it with aclrtMalloc, and a kernel sees it as a GlobalTensor. A core cannot compute on it "
        "with vector or cube calls, so a kernel copies a piece into the core's own memory, computes there, and copies"
        " the result back.",
        also=("global memory", "HBM"),
    ),
    Term(
        "UB",
        "the Unified Buffer: a core's own small, fast memory, where vector calls compute",
        "The positions VECIN, VECOUT and VECCALC all lie in it. InitBuffer gives a part of it to a queue or a TBuf, "
        "and a LocalTensor points into that part. An Atlas A2 has 192 KiB for each vector core. An operand of a "
        "vector call must start at a multiple of 32 bytes.",
        also=("Unified Buffer", "VECIN", "VECOUT", "VECCALC"),
    ),
    Term(
        "L1",
        "a cube core's own memory, which holds matrices on their way from global memory",
        "The positions A1 and B1 lie in it. DataCopy fills it from global memory, and LoadData takes smaller blocks "
        "from it into L0A and L0B.",
        also=("A1", "B1", "L1 Buffer"),
    ),
    Term(
        "L0A",
        "the small memory from which the cube unit reads the left matrix",
        "It is the position A2. LoadData fills it from L1, and Mmad reads it. L0A, L0B and L0C together are called L0.",
        also=("A2", "L0"),
        pattern=r"L0A?",
    ),
    Term(
        "L0B",
        "the small memory from which the cube unit reads the right matrix",
        "It is the position B2. LoadData fills it from L1, and Mmad reads it.",
        also=("B2",),
    ),
    Term(
        "L0C",
        "the small memory in which the cube unit adds up a matrix product",
        "It is the position CO1. Mmad writes it, and Fixpipe takes the result out.",
        also=("CO1",),
    ),
    Term(
        "L2",
        "the cache that all cores share, in front of global memory",
        "A copy is faster when its data is already there. The cache works in lines of a fixed size, so a copy that "
        "starts at the start of a line is faster too.",
        also=("L2 cache",),
    ),
    Term(
        "MTE1",
        "the pipe that copies from L1 into the cube unit's small memories",
        "MTE stands for Memory Transfer Engine. LoadData runs on this pipe.",
        needs=("pipe",),
    ),
    Term(
        "MTE2",
        "the pipe that copies data in, from global memory to a core",
        "MTE stands for Memory Transfer Engine. A DataCopy from a GlobalTensor runs on this pipe. The call returns "
        "before the data has arrived, so whatever reads the data must first wait for it, through EnQue and DeQue or "
        "through a flag such as MTE2_V.",
        also=("MTE",),
        needs=("pipe",),
    ),
    Term(
        "MTE3",
        "the pipe that copies data out, from a core to global memory",
        "MTE stands for Memory Transfer Engine. A DataCopy to a GlobalTensor runs on this pipe. It must wait for the "
        "calls that compute its data, and its buffer may be written again only when it has ended.",
        needs=("pipe",),
    ),
    Term(
        "V",
        "the pipe of the vector unit, which runs calls such as Add on many elements at once",
        "Vector calls read and write only UB. A call works in repeats, each of which covers 256 bytes of an operand.",
        also=("vector unit", "vector"),
        needs=("pipe",),
    ),
    Term(
        "M",
        "the pipe of the cube unit, which multiplies matrices",
        "Mmad runs on this pipe. It multiplies a matrix in L0A by one in L0B, and adds the product up in L0C.",
        also=("cube unit", "cube"),
        rules=("pipe-race", "flag-misuse", "deadlock"),
        needs=("pipe",),
    ),
    Term(
        "S",
        "the pipe of the scalar unit, which runs the kernel's ordinary C++",
        "It runs loops, conditions, GetValue and SetValue, and it hands every other instruction to that instruction's"
        " pipe. It does not wait for those to end unless the kernel tells it to.",
        also=("scalar unit", "scalar"),
        needs=("pipe",),
    ),
    Term(
        "FIX",
        "the pipe that takes a matrix product out of the cube unit, and can convert it on the way",
        "Fixpipe runs on this pipe. It reads L0C, and can quantise the values or apply ReLU as it writes them.",
        also=("Fixpipe",),
        needs=("pipe",),
    ),
    Term(
        "pipe",
        "one of a core's lines of work; pipes run side by side, and wait for one another only when told to",
        "A core has a pipe for each of its units: S, V, M, MTE1, MTE2, MTE3 and FIX. The order of calls in the source"
        " does not order two pipes. A queue's EnQue and DeQue do, and so do SetFlag and WaitFlag. A TPipe is another "
        "thing: it is the object that hands out a core's memory.",
        also=("pipeline", "pipes"),
        is_common=True,
    ),
    Term(
        "aiv",
        "a vector core, by its number; each core runs its own copy of the kernel",
        "AIV stands for AI Vector core. It has a vector unit, a scalar unit and its own UB. Cores are numbered from "
        "0, and a kernel finds its share of the work with GetBlockIdx.",
        also=("vector core",),
        pattern=r"aiv\d+",
    ),
    Term(
        "aic",
        "a cube core, which multiplies matrices, by its number",
        "AIC stands for AI Cube core. It has a cube unit, a scalar unit, L1, L0A, L0B and L0C. On an Atlas A2, each "
        "cube core is paired with two vector cores.",
        also=("cube core",),
        pattern=r"aic\d+",
    ),
    Term(
        "block",
        "one of the copies of a kernel that a launch starts, or a piece of 32 bytes in a core's memory",
        "The first number in <<<...>>> is the number of blocks, and GetBlockIdx tells a block which one it is. In the"
        " parameters of a copy or a vector call, a block is instead a piece of 32 bytes, which the vendor also calls "
        "a DataBlock.",
        also=("blocks", "numBlocks", "blockDim", "DataBlock"),
        is_common=True,
    ),
    Term(
        "repeat",
        "one step of a vector call, which covers 256 bytes of an operand",
        "A repeat has 8 blocks of 32 bytes, which is 64 floats or 128 halves. The mask chooses which of those "
        "elements take part, and the repeat stride is the distance from one repeat to the next, in blocks.",
        also=("repeats", "repeatTimes"),
        pattern=r"repeats?",
        rules=("invalid-argument", "operand-overlap", "out-of-bounds", "uninitialized-read"),
    ),
    Term(
        "fractal",
        "a small rectangle of a matrix that is stored in one piece; the NZ format is made of these",
        "The cube unit works on whole fractals, such as 16 by 16 halves. A matrix in plain rows is in the ND format, "
        "and a copy can rearrange it into NZ on its way into L1.",
        also=("NZ", "fractals"),
        pattern=r"fractals?|NZ",
    ),
    Term(
        "warp",
        "a group of 32 threads that run together, on a chip that has threads",
        "Each thread of a warp is a lane. Calls such as shuffles and votes pass values between the lanes of one warp.",
        also=("warps", "lane"),
        pattern=r"[Ww]arps?",
    ),
    Term(
        "DMA",
        "direct memory access: the copying that the pipes MTE1, MTE2 and MTE3 do",
        "Each copy takes a fixed time to start, so a few large copies are faster than many small ones. A profile's "
        "DMA efficiency compares the time that the copies took with the least that they could take.",
    ),
    Term(
        "tile",
        "the piece of a tensor that a core holds and works on at one time",
        "A tensor seldom fits in a core's memory, so a kernel loops over tiles. Tiling is the choice of their size, "
        "and of each core's share. In a custom operator, a tiling function makes that choice on the host.",
        also=("tiling", "tiles"),
        is_common=True,
    ),
    Term(
        "flag",
        "a signal by which one pipe tells another that it has come so far",
        "A flag's name gives the pipe that sets it and then the pipe that waits. With MTE2_V, the vector unit waits "
        "for a copy. SetFlag and WaitFlag come in pairs, and EnQue and DeQue use such a pair inside.",
        also=("event", "SetFlag", "WaitFlag", "HardEvent"),
        is_common=True,
    ),
)
