"""Let a command take a dataclass of options as one parameter, which Typer cannot."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import is_dataclass
from inspect import Parameter, Signature, signature
from typing import Any


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each group as options of the command itself."""

    def flat_command(**values: Any) -> None:
        _call(command, values)

    parameters = list(_parameters(command))
    flat_command.__name__, flat_command.__doc__ = command.__name__, command.__doc__
    flat_command.__annotations__ = {each.name: each.annotation for each in parameters}
    vars(flat_command)["__signature__"] = Signature(parameters)
    return flat_command


def _parameters(owner: Any) -> Iterator[Parameter]:
    for each in signature(owner).parameters.values():
        if is_dataclass(each.annotation):
            yield from _parameters(each.annotation)
        else:
            yield each.replace(kind=Parameter.KEYWORD_ONLY)


def _call(owner: Any, values: Mapping[str, Any]) -> Any:
    arguments = {
        name: _call(each.annotation, values) if is_dataclass(each.annotation) else values[name]
        for name, each in signature(owner).parameters.items()
    }
    return owner(**arguments)
