"""The page of chips, from the chip table."""

from ascsim.spec.chips import Chip, all_chips, default_chip

MEMORIES = ("UB", "L1", "L0A", "L0B", "L0C")
PAGE = """# Chips

`--chip NAME` chooses the chip, and the default is {default}. A name matches in any letter case, with or without
"Ascend". `PlatformAscendC`, `aclrtGetSocName` and `aclrtGetDeviceInfo` report the figures below, which come from the
vendor's platform files. On A2 and A3, `GetCoreMemSize` gives the UB as 196,352 bytes, 256 less than a kernel may use.
That is undocumented, but the vendor's own operators count on it.

Atlas A2, A3 and the [950](ascend-950.md) are the full targets. The other chips run the API that they share with A2,
with their own sizes and core counts. A call or an element type that a chip lacks is a `not-on-device` error:
`InitBufPool`, for example, on Atlas 200I/500 A2 and on the 310P's Vector Core.

| Chip | Other names | Family | Cube cores | Cores of a vector kernel | Memory (GiB) |
|---|---|---|---|---|---|
{chips}

\\* Not published, and assumed.

On-chip memories, in KiB:

| Family | `__NPU_ARCH__` | {memories} |
|---|---|---|---|---|---|---|
{families}
"""


def _row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def _chip_row(chip: Chip) -> str:
    aliases = ", ".join(f"`{each}`" for each in chip.aliases)
    memory = f"{chip.memory_bytes['GM'] / 2**30:.3g}{'*' * ('global_mib' in chip.assumed)}"
    return _row(chip.name, aliases, chip.family_title, chip.cube_cores, chip.vector_cores, memory)


def page() -> str:
    families = (
        _row(chip.family_title, chip.npu_arch, *(chip.memory_bytes[each] // 1024 for each in MEMORIES))
        for chip in all_chips()
    )
    return PAGE.format(
        default=default_chip().name,
        chips="\n".join(map(_chip_row, all_chips())),
        memories=" | ".join(MEMORIES),
        families="\n".join(dict.fromkeys(families)),
    )
