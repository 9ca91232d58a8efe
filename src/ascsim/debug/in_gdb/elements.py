"""The element types of tensors and registers, and the values of their bits."""

from __future__ import annotations

import math
import re
import struct

import gdb

# For a narrow real: the bits of its exponent and of its fraction, and its exponent's bias.
_REALS = {"Float8E4M3": (4, 3, 7), "Float8E5M2": (5, 2, 15), "Float4E2M1": (2, 1, 1), "Float4E1M2": (1, 2, 1)}
_SPELLINGS = {
    "_Float16": "half",
    "__fp16": "half",
    "signed char": "int8_t",
    "char": "int8_t",
    "unsigned char": "uint8_t",
    "short": "int16_t",
    "unsigned short": "uint16_t",
    "int": "int32_t",
    "unsigned int": "uint32_t",
    "long": "int64_t",
    "unsigned long": "uint64_t",
    "AscendC::int4b_t": "int4b_t",
    "Float8E4M3": "fp8_e4m3fn_t",
    "Float8E5M2": "fp8_e5m2_t",
    "Float8E8M0": "fp8_e8m0_t",
    "HiFloat8": "hifloat8_t",
    "Float4E2M1": "fp4x2_e2m1_t",
    "Float4E1M2": "fp4x2_e1m2_t",
}


def _narrow_real(kind: str, bits: int) -> float:
    if kind == "Float8E8M0":
        return math.nan if bits == 0xFF else 2.0 ** (bits - 127)
    exponent_bits, fraction_bits, bias = _REALS[kind]
    sign = -1 if bits >> exponent_bits + fraction_bits & 1 else 1
    exponent, fraction = bits >> fraction_bits & (1 << exponent_bits) - 1, bits & (1 << fraction_bits) - 1
    if kind == "Float8E4M3" and bits & 0x7F == 0x7F:
        return math.nan
    if kind == "Float8E5M2" and exponent == 31:
        return math.nan if fraction else sign * math.inf
    return sign * math.ldexp(fraction + (bool(exponent) << fraction_bits), max(exponent, 1) - bias - fraction_bits)


def _float(number: float) -> gdb.Value:
    return gdb.Value(struct.pack("<f", number), gdb.lookup_type("float"))


class Element:
    def __init__(self, type_: gdb.Type) -> None:
        self.type = type_.strip_typedefs().unqualified()
        self._kind = str(self.type)
        if self._kind.startswith("AscendC::TensorTrait<"):
            self.type = self.type.template_argument(0).strip_typedefs()
            self._kind = str(self.type)
        if small := re.fullmatch(r"ascsim::SmallReal<\(ascsim::Type\)(\d+)>", self._kind):
            kinds = gdb.lookup_type("ascsim::Type").fields()
            self._kind = str(kinds[int(small[1])].name).rpartition("::")[2]
        self.name = _SPELLINGS.get(self._kind, self._kind)
        self.bits = 4 if self.name == "int4b_t" or self._kind.startswith("Float4") else 8 * self.type.sizeof

    def at(self, data: bytes, index: int) -> gdb.Value | str:
        own = data[index * self.bits // 8 : ((index + 1) * self.bits + 7) // 8]
        bits = own[0] >> 4 * (index % 2) & 15 if self.bits == 4 else own[0]
        if self.name == "half":
            return _float(struct.unpack("<e", own)[0])
        if self.name == "bfloat16_t":
            return gdb.Value(b"\0\0" + own, gdb.lookup_type("float"))
        if self._kind in (*_REALS, "Float8E8M0"):
            return _float(_narrow_real(self._kind, bits))
        if self.name == "hifloat8_t":
            return f"<bits {bits:#04x}>"
        # gdb would show bytes as letters.
        if self.name in ("int4b_t", "int8_t"):
            return gdb.Value(bits - (bits >> self.bits - 1 << self.bits))
        return gdb.Value(bits) if self.name == "uint8_t" else gdb.Value(own, self.type)
