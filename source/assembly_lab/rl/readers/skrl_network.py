"""The network that a skrl agent's ``models`` section describes.

skrl pastes that section into Python source, and runs it. Here its expressions are parsed, and only the few operations
that describe a network are carried out.
"""

from __future__ import annotations

import ast
import functools
import operator
from collections.abc import Callable, Collection, Mapping
from typing import Any

import torch
from torch.nn import functional

from assembly_lab.config.fields import brief
from assembly_lab.rl.saved_policy import Weights

type Layer = Callable[[torch.Tensor], torch.Tensor]
type Expression = Callable[[Mapping[str, object]], Any]
"""From the value of each name to a tensor, a group of tensors, or the argument of an operation."""

_NAMES = ("elu", "leaky_relu", "relu", "selu", "sigmoid", "softplus", "softsign", "tanh")
_ACTIVATIONS: dict[str, Callable[..., torch.Tensor]] = {name: getattr(functional, name) for name in _NAMES} | {
    "softmax": lambda x: x.softmax(dim=1)
}
_FUNCTIONS: dict[str, Callable[..., torch.Tensor]] = {
    **_ACTIVATIONS,
    "concatenate": functools.partial(torch.cat, dim=1),
    "permute": torch.permute,
}
_OPERATORS: dict[type, Callable[..., object]] = {
    ast.Add: torch.add,
    ast.Sub: torch.sub,
    ast.Mult: torch.mul,
    ast.Div: torch.div,
}
_MAX_EXPRESSION = 500


class Network:
    """A policy's layers, with their weights.

    Args:
        model: The policy's entry under ``models``.
        weights: Its state dict.
        shared: Whether the value function shares its layers.

    Raises:
        ValueError, LookupError, TypeError: The entry is not a description that is known here, or is of other weights.
    """

    def __init__(self, model: Mapping[str, Any], weights: Weights, *, shared: bool) -> None:
        self._weights, self._unused = weights, {key for key in weights if key.endswith((".weight", ".bias"))}
        self._blocks: list[tuple[str, Expression, list[Layer]]] = []
        names = ["OBSERVATIONS", "STATES"]
        for block in model["network"]:
            prefix, layers = f"{block['name']}_container", list[Layer]()
            activations = block.get("activations") or [None]
            activations = [activations] if isinstance(activations, str) else activations
            activations = activations * len(block["layers"]) if len(activations) == 1 else activations
            for layer, activation in zip(block["layers"], activations, strict=True):
                kind, settings = next(iter(layer.items())) if isinstance(layer, dict) else (layer, {})
                layers.append(self._layer(kind, settings, f"{prefix}.{len(layers)}"))
                # skrl, too, takes a name that it does not know for no activation.
                if kind != "flatten" and str(activation).lower() in _ACTIVATIONS:
                    layers.append(_ACTIVATIONS[activation.lower()])
            self._blocks.append((block["name"], _expression(block["input"], names), layers))
            names = [*names, block["name"]]
        if "ACTIONS" in model["output"]:
            head = self._layer("linear", {}, "policy_layer" if shared else f"{prefix}.{len(layers)}")
            self._blocks.append(("ACTIONS", operator.itemgetter(names[-1]), [head]))
            names = [*names, "ACTIONS"]
        self._output = _expression(model["output"], names)
        if unused := sorted(key for key in self._unused if not key.startswith("value_layer.")):
            raise ValueError(f"it does not describe the weights {brief(', '.join(unused))}")

    def __call__(self, observations: object, states: object) -> torch.Tensor:
        values = {"OBSERVATIONS": observations, "STATES": states}
        for name, source, layers in self._blocks:
            values[name] = functools.reduce(lambda value, layer: layer(value), layers, source(values))
        return self._output(values)

    def _layer(self, kind: object, settings: Any, name: str) -> Layer:
        if kind == "flatten":
            given = (
                dict(zip(("start_dim", "end_dim"), settings, strict=False)) if isinstance(settings, list) else settings
            )
            return functools.partial(torch.flatten, **{"start_dim": 1, **given})
        weight, bias = self._weights[f"{name}.weight"], self._weights.get(f"{name}.bias")
        self._unused -= {f"{name}.weight", f"{name}.bias"}
        if kind == "linear" or isinstance(kind, int | float):
            return lambda values: functional.linear(values, weight, bias)
        if kind != "conv2d":
            raise ValueError(f"it has a layer {brief(kind)}")
        if isinstance(settings, list):
            settings = dict(zip(("out_channels", "kernel_size", "stride", "padding"), settings, strict=False))
        if settings.get("padding_mode", "zeros") != "zeros":
            raise ValueError("it pads with something else than zeros")
        stride, padding = settings.get("stride", settings.get("strides", 1)), settings.get("padding", 0)
        padding = padding.lower() if isinstance(padding, str) else padding
        options = stride, padding, settings.get("dilation", 1), settings.get("groups", 1)
        return lambda values: functional.conv2d(values, weight, bias, *options)


def _expression(text: str, names: Collection[str]) -> Expression:
    def read(node: ast.expr) -> Expression:
        match node:
            case ast.Name(id=name) if name in names:
                return operator.itemgetter(name)
            case ast.Constant(value=int() | float() | str()) | ast.UnaryOp(op=ast.USub(), operand=ast.Constant()):
                constant = ast.literal_eval(node)
                return lambda _: constant
            case ast.List(elts=items) | ast.Tuple(elts=items):
                parts = [read(item) for item in items]
                return lambda values: tuple(part(values) for part in parts)
            case ast.Slice():
                ends = slice(*(end and ast.literal_eval(end) for end in (node.lower, node.upper, node.step)))
                return lambda _: ends
            case ast.Subscript(value=left, slice=right):
                return applied(operator.getitem, left, right)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return applied(_OPERATORS[type(op)], left, right)
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in _FUNCTIONS:
                return applied(_FUNCTIONS[name], *arguments)
        raise ValueError(f"{brief(ast.unparse(node))} is not among the operations that a file may choose")

    def applied(function: Callable[..., object], *arguments: ast.expr) -> Expression:
        parts = [read(argument) for argument in arguments]
        return lambda values: function(*(part(values) for part in parts))

    if len(text) > _MAX_EXPRESSION:
        raise ValueError(f"it has an expression of over {_MAX_EXPRESSION} characters")
    try:
        return read(ast.parse(text.strip(), mode="eval").body)
    except SyntaxError as error:
        raise ValueError(f"{brief(text)} is not an expression") from error
