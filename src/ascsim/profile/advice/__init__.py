from typing import Any


def advise(*_: Any) -> list[Any]:
    return []
