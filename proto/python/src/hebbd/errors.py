"""An exception for each kind of error that the daemon names."""

from .values import Json


class HebbdError(Exception):
    """`kind` is the protocol's name for the error. `field` is the parameter at fault, or None."""

    kind = "internal_error"

    def __init__(self, message: str, data: Json | None = None) -> None:
        super().__init__(message)
        self.data = data or {}
        self.kind = self.data.get("kind", self.kind)
        self.field: str | None = self.data.get("field")


class InvalidParams(HebbdError, ValueError):
    kind = "invalid_params"


class Unauthorized(HebbdError):
    kind = "unauthorized"


class Forbidden(HebbdError):
    kind = "forbidden"


class NotFound(HebbdError, LookupError):
    kind = "not_found"


class Limit(HebbdError):
    kind = "limit"


class Conflict(HebbdError):
    kind = "conflict"


class EpisodeEnded(HebbdError):
    kind = "episode_ended"


class TickMismatch(HebbdError):
    kind = "tick_mismatch"


class VersionMismatch(HebbdError):
    kind = "version_mismatch"


class Storage(HebbdError):
    kind = "storage"


class Unavailable(HebbdError, ConnectionError):
    """The daemon cannot be reached, or is shutting down."""

    kind = "unavailable"


class ConnectionLost(Unavailable):
    """The connection broke during a call, which may or may not have been applied."""


class CompileError(HebbdError, ValueError):
    """A rule cannot be compiled. `file` and `line` say where the fault is, or are None."""

    kind = "compile_error"

    def __init__(
        self, reason: str, file: str | None = None, line: int | None = None, text: str = ""
    ) -> None:
        where = f"{file}, line {line}: " if file else f"line {line}: " if line else ""
        super().__init__(where + reason + (f"\n    {text}" if text else ""))
        self.reason, self.file, self.line = reason, file, line


_BY_KIND = {error.kind: error for error in HebbdError.__subclasses__()}


def error_from(error: Json) -> HebbdError:
    """The exception for a reply's `error`."""
    data = error.get("data") or {}
    return _BY_KIND.get(data.get("kind", ""), HebbdError)(error["message"], data)
