"""One implementation, compiled or interpreted.

A *part* (an agent, a posterior, an environment) is a NamedTuple of arrays, numbers and other
parts, with ordinary scalar methods. `compiled` lets Numba call those methods, and leaves them
as they are for Python. `native` turns a function of parts into machine code.
"""

import hashlib
import threading
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

import numba
from numba.core import types
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.extending import lower_builtin, register_jitable

T = TypeVar("T")

_PACKAGE = Path(__file__).parents[1]
_CALLEE = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
# Built-in parts allocate nothing, so they do without reference counts, which would cost more
# than the rest of a step. Users' parts may allocate, and have their indices checked.
_BUILT_IN = {"_nrt": False, "error_model": "numpy"}
_USERS = {"_nrt": True, "error_model": "numpy", "boundscheck": True}
_lock = threading.Lock()


def compiled(target: T) -> T:
    """Let the compiled loop call a function, or the methods of a NamedTuple class."""
    if isinstance(target, FunctionType):
        if not _is_built_in(target):  # a dispatcher, unlike a registration, can go to a cluster
            return numba.njit(boundscheck=True, error_model="numpy", _nrt=True)(target)
        register_jitable(**_options(target))(target)
    elif isinstance(target, type) and issubclass(target, tuple):
        target.is_compiled = True  # type: ignore[attr-defined]
    else:
        raise TypeError("@compiled takes a function or a class derived from typing.NamedTuple")
    return target


def rare(function: T) -> T:
    """Keep a function or method out of line, because it is long or seldom called."""
    function.is_rare = True  # type: ignore[attr-defined]
    return function


def can_compile(*parts: object) -> bool:
    """Whether every part, and every part within them, is marked `compiled`."""
    return all(
        getattr(kind, "is_compiled", False)
        for kind in _kinds(parts)
        if hasattr(kind, "update") or hasattr(kind, "pull")
    )


def native(function: Callable[..., T], *arguments: object) -> T:
    """Call `function` as machine code, free of the GIL, compiling it on first use."""
    signature = tuple(numba.typeof(argument) for argument in arguments)
    with _lock:
        entry = _compile(function, signature, frozenset(_kinds(arguments)))
    return entry(*arguments)


@cache
def source_digest() -> str:
    """A hash of all the source that decides a simulation's numbers."""
    digest = hashlib.sha256()
    for folder in ("engine", "posteriors", "environments", "agents", "simulation"):
        for path in sorted((_PACKAGE / folder).rglob("*.py")):
            digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()


@cache
def _compile(function: Any, signature: tuple[Any, ...], kinds: frozenset[type]) -> Any:
    # Numba's disk cache goes by a function's name and its own file, so it misses an edit to a
    # callee. Naming a copy after all the source closes that gap, and gives each signature its
    # own cache file, so that processes do not race. Users' code can depend on anything at all,
    # and is never cached on disk.
    key = hashlib.sha256(f"{source_digest()}{signature}".encode()).hexdigest()[:20]
    copy = FunctionType(function.__code__, function.__globals__)
    copy.__qualname__ = f"{function.__name__}_{key}"
    ours = all(_is_built_in(kind) for kind in kinds if hasattr(kind, "_fields"))
    jit = numba.njit(cache=ours, nogil=True, no_cfunc_wrapper=True, **_BUILT_IN)
    dispatcher = jit(copy)
    return dispatcher if numba.config.DISABLE_JIT else dispatcher.compile(signature)


def _kinds(value: object) -> Iterator[type]:
    yield type(value)
    if isinstance(value, tuple):
        for item in value:
            yield from _kinds(item)


def _is_built_in(definition: Any) -> bool:
    return definition.__module__.startswith(f"{_PACKAGE.name}.")


def _options(function: Any) -> dict[str, Any]:
    checks = _BUILT_IN if _is_built_in(function) else _USERS
    return {**_CALLEE, **checks, "forceinline": not hasattr(function, "is_rare")}


@cache
def _method_template(method: FunctionType) -> type:
    """Teach Numba to type and to emit a call of one method."""
    dispatcher = numba.njit(**_options(method))(method)

    class Call(AbstractTemplate):
        key = (types.BaseNamedTuple, method)

        def generic(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            plain = tuple(types.unliteral(argument) for argument in arguments)
            callee = types.Dispatcher(dispatcher)
            return callee.get_call_type(self.context, (self.this, *plain), keywords).as_method()

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        call = context.get_function(types.Dispatcher(dispatcher), signature)
        context.add_linking_libs(getattr(call, "libs", ()))
        return call(builder, arguments)

    lower_builtin(Call.key, types.BaseNamedTuple, types.VarArg(types.Any))(emit)
    return Call


@infer_getattr
class _Methods(AttributeTemplate):
    key = types.BaseNamedTuple

    def generic_resolve(self, part: Any, name: str) -> Any:
        method = getattr(part.instance_class, name, None)
        if isinstance(method, FunctionType) and hasattr(part.instance_class, "is_compiled"):
            return types.BoundFunction(_method_template(method), part)
        return None
