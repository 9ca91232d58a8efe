"""The device's compiler reads host code without the device's macros, and ours reads a unit only once."""

from ascsim.build.kernels import launches
from ascsim.build.typed.reading import Refusal
from ascsim.source.tokens import Tokens


def vanishing_launches(tokens: Tokens, host_text: str) -> list[Refusal]:
    """`host_text` is the unit without those macros. Where another launch takes one's place, it may do the same."""
    here, there = ({each.place(index) for index in launches(each)} for each in (tokens, Tokens(host_text)))
    return [Refusal("not-on-device/vanishing-launch", *place, is_error=there <= here) for place in sorted(here - there)]
