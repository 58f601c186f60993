"""A network's variables as plain arrays."""

from typing import Any

from pinnbeds.channel.models.fields import Arrays


def saved(net: Any) -> Arrays:
    return {f"weights.{i}": array for i, array in enumerate(net.get_weights())}


def restore(net: Any, arrays: Arrays) -> Any:
    net.set_weights([arrays[f"weights.{i}"] for i in range(len(net.weights))])
    return net
