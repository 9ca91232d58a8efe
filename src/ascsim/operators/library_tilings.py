"""The tiling structs of the high-level API, which both sides have without declaring them."""

import re
from functools import cache

from ascsim.build.installation import headers


@cache
def library_fields() -> dict[str, list[str]]:
    """The names of each one's fields."""
    cube, others = (headers()[f"ascsim/{name}.h"].decode() for name in ("cube/tiling", "library/tilings"))
    structs = {
        name: re.findall(r"(\w+) = 0;", body) for name, body in re.findall(r"struct (\w+) \{(.*?)\}", others, re.S)
    }
    return structs | {"TCubeTiling": re.findall(r" FIELD\((\w+)\)", cube)}
