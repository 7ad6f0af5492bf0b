"""The errors that a user can cause and put right."""


class InputError(ValueError):
    """Bad input. The message is one line that names the cause, fit to show as it is."""


class ParameterError(InputError):
    """A bad parameter value. `name` tells a form which field to mark."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name

    def __reduce__(self) -> tuple[type["ParameterError"], tuple[str, str]]:
        return type(self), (self.name, str(self))
