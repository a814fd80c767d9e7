"""Finds, on a CPU, the torch calls of ours that would stall a GPU or land on the wrong device."""

import sys

import torch
from torch.overrides import TorchFunctionMode

WAITS = {"item", "tolist", "nonzero", "cpu", "numpy", "unique", "__bool__", "__int__", "__float__", "__index__"}
FACTORIES = {"zeros", "ones", "full", "empty", "arange", "rand", "randn", "randint", "tensor", "eye", "linspace"}


class DeviceWatch(TorchFunctionMode):
    """While it is open, notes the calls that come straight from ``assembly_lab``."""

    def __init__(self, package="assembly_lab"):
        super().__init__()
        self.package, self.calls, self.waits, self.assumed = package, 0, [], []

    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs, name, caller = kwargs or {}, func.__name__, sys._getframe(1)
        if caller.f_globals["__name__"].startswith(self.package):
            self.calls += 1
            where = f"{caller.f_globals['__name__']}:{caller.f_lineno} {name}"
            index = args[1] if name in ("__getitem__", "__setitem__") else ()
            parts = index if isinstance(index, tuple) else (index,)
            masked = any(torch.is_tensor(part) and part.dtype == torch.bool for part in parts)
            if name in WAITS or name == "tensor" or masked or any(isinstance(part, list) for part in parts):
                self.waits.append(where)
            if name in FACTORIES and "device" not in kwargs:
                self.assumed.append(where)
        return func(*args, **kwargs)
