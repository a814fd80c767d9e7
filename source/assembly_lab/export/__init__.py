"""Taking a policy out of the simulator, as a folder that needs only ONNX Runtime."""

from assembly_lab.export.api import export

__all__ = ["export"]
