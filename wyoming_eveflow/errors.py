"""Failures whose message is written for the user."""


class EveflowError(Exception):
    """A failure that is reported in one line, with no traceback."""

    def __init__(self, message: str, code: str = "failed") -> None:
        super().__init__(message)
        self.code = code


class ModelError(EveflowError):
    """A model can't be downloaded, built or loaded."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "model-unavailable")
