"""The package's version, which is also that of the daemon that it was released with."""

__version__ = "0.3.0"
