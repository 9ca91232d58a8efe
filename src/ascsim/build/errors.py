"""Why a build can fail."""


class BuildError(Exception):
    """The source does not compile, or cannot be built as asked. The message is for the user."""


class UnsupportedError(BuildError):
    """The source uses real API that ascsim lacks."""

    def __init__(self, name: str, file: str | None = None, line: int = 0) -> None:
        super().__init__(f"ascsim does not implement {name}")
        self.name = name
        self.file = file
        self.line = line
