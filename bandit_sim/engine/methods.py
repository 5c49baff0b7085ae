"""Teaching Numba to call the methods of parts. It adds nothing to any other NamedTuple."""

from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

from numba import types
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.extending import infer_getattr, lower_builtin


def teach_methods(dispatcher_of: Callable[[FunctionType], Any], forwarded: type) -> None:
    """`dispatcher_of` compiles a method as a function of its part. An attribute of the type
    `forwarded` stands for the method of that name in the part's first field."""

    @infer_getattr
    class Methods(AttributeTemplate):
        key = types.BaseNamedTuple

        def generic_resolve(self, part: Any, name: str) -> Any:
            owner, depth = part, 0
            while hasattr(kind := getattr(owner, "instance_class", None), "is_compiled"):
                if isinstance(method := getattr(kind, name, None), FunctionType):
                    return types.BoundFunction(_template(method, dispatcher_of, depth), part)
                if not isinstance(method, forwarded):
                    break
                owner, depth = owner.types[0], depth + 1
            return None


@cache
def _template(
    method: FunctionType, dispatcher_of: Callable[[FunctionType], Any], depth: int
) -> type:
    """Teach Numba to type and to emit a call of a method of the part `depth` first fields down."""
    callee = types.Dispatcher(dispatcher_of(method))

    def owner(part: Any) -> Any:
        for _ in range(depth):
            part = part.types[0]
        return part

    class Call(AbstractTemplate):
        key = (types.BaseNamedTuple, method, depth)

        def generic(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            given = (owner(self.this), *map(types.unliteral, arguments))
            signature = callee.get_call_type(self.context, given, keywords)
            return signature.as_method().replace(recvr=self.this)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        part, *rest = arguments
        for _ in range(depth):
            part = builder.extract_value(part, 0)
        signature = signature.replace(args=(owner(signature.args[0]), *signature.args[1:]))
        call = context.get_function(callee, signature)
        context.add_linking_libs(getattr(call, "libs", ()))
        return call(builder, (part, *rest))

    lower_builtin(Call.key, types.BaseNamedTuple, types.VarArg(types.Any))(emit)
    return Call
