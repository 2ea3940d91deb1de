"""The exceptions that voxgauge raises. Audio that is readable but cannot be rated raises none."""


class Error(Exception):
    """Base of every voxgauge exception."""


class AudioError(Error, ValueError):
    """A file cannot be read, or samples are not usable audio."""


class ModelError(Error):
    """A model file is missing, damaged, or too new."""


class TableError(Error):
    """A table of ratings cannot be read, or is ambiguous."""


class UsageError(Error, ValueError):
    """An argument is missing or is not one of those accepted."""


class DependencyError(Error):
    """An optional package or system library is not installed."""
