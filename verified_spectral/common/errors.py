"""The one error for bad input."""


class InputError(ValueError):
    """Bad input or arguments. The message names the file, the place and the cause."""

    def __init__(self, cause: str, *, file: object = None, place: str | None = None) -> None:
        self.cause = cause
        self.file = None if file is None else str(file)
        self.place = place
        super().__init__(": ".join(part for part in (self.file, place, cause) if part))

    def in_file(self, file: object) -> "InputError":
        """The same error, naming `file` unless it names one already."""
        return type(self)(self.cause, file=self.file or file, place=self.place)


class Inapplicable(InputError):
    """One test of an audit cannot judge this input, though another may."""
