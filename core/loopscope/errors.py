"""Errors, split by what is at fault. Each message is one line, fit to show to a user."""


class LoopscopeError(Exception):
    """Bad input of any kind."""


class SettingError(LoopscopeError, ValueError):
    """A caller named a policy, setting or device that does not exist, or a value out of range."""


class FileError(LoopscopeError, ValueError):
    """A file cannot be read as what it should be, or cannot be written."""


class AmbiguousFileError(FileError):
    """A file can be read in several ways. `option` settles it, with one of `choices`."""

    def __init__(self, message: str, option: str, choices: list[str]) -> None:
        super().__init__(message)
        self.option = option
        self.choices = choices
