"""The result folder, its statistics and its comparison. Imports neither torch nor a simulator."""

from assembly_lab.results.folder import FORMAT_VERSION, Result, Row, load_result

__all__ = ["FORMAT_VERSION", "Result", "Row", "load_result"]
