"""Numba's compiler, less the work that built-in code has no use for.

Numba optimises each function three times, twice in order to prune reference counts, which built-in
code does not keep. It optimises every callee again within each caller, and makes machine code of
each, which is thrown away when a function is only linked into the loop. Here each function is
optimised once alone, without which the loop is a tenth slower, and then the whole loop once.

Numba also asks of every index whether it is negative. In built-in compiled code only a constant
may be, as in `edges[-1]`: any other index is taken to be unsigned. With NUMBA_BOUNDSCHECK=1, one
that breaks this rule raises IndexError.

And it compiles `min`, `max` and `int` as functions of their own, for each kind of argument. Here
they are written in place, with Numba's own instructions, so they take only numbers.

All this rests on Numba's private names, so shortcuts.py uses it only on versions that CI has tried.
"""

import operator
from types import SimpleNamespace
from typing import Any

from numba import typeof
from numba.core import ir, types
from numba.core.cgutils import unpack_tuple
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typed_passes import InlineOverloads, NopythonRewrites, NopythonTypeInference
from numba.core.untyped_passes import InlineClosureLikes, InlineInlinables, ReconstructSSA
from numba.cpython.builtins import cast_int, do_minmax
from numba.extending import intrinsic, models, register_model

# These serve closures, whole-array expressions, and inlining that LLVM does anyway.
_NEEDLESS = (InlineClosureLikes, NopythonRewrites, InlineInlinables, InlineOverloads)


class _PartType(types.NamedTuple):
    """The type of a built-in part, which is passed as one argument. Numba would make one of each
    field of each array in it, and the code that takes it apart at each call is slow to compile."""


@register_model(_PartType)
class _PartModel(models.TupleModel):
    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    def from_argument(self, builder: Any, value: Any) -> Any:
        return value


def type_of(value: object) -> Any:
    return _with_part_types(typeof(value))


def _with_part_types(kind: Any) -> Any:
    if not isinstance(kind, types.NamedTuple):
        return kind
    own = kind.instance_class
    is_part = hasattr(own, "is_compiled") and own.__module__.startswith("bandit_sim.")
    return (_PartType if is_part else types.NamedTuple)([*map(_with_part_types, kind.types)], own)


class _Library(JITCodeLibrary):
    def _optimise(self, module: Any) -> None:
        builder = self._codegen._pass_builder(opt=2)
        builder.getModulePassManager().run(module, builder)


class _EntryLibrary(_Library):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if function.name.startswith("_ZN7cpython"):  # it unpacks the arguments, once a call
                function.add_function_attribute("noinline")
                function.add_function_attribute("optnone")

    def _optimize_final_module(self) -> None:
        self._optimise(self._final_module)


class _CalleeLibrary(_Library):
    @property
    def codegen(self) -> Any:
        """Built-in parts use no Python objects, and so need no environment."""
        return SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        self._optimise(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndices(FunctionPass):
    _name = "bandit_sim_unsigned_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            is_lookup = isinstance(node, ir.SetItem) or getattr(node, "op", None) == "getitem"
            if is_lookup and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                del state.calltypes[node]
                state.calltypes[node] = signature.replace(args=(array, _unsigned(index), *value))
        return True


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.Tuple([_unsigned(one) for one in index])
    return types.uintp if index == types.intp else index


def _extreme(beats: Any) -> Any:
    def extreme(typing: Any, *values: Any) -> Any:
        if not all(isinstance(value, types.Number) for value in values):
            return None

        def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            return do_minmax(context, builder, values, unpack_tuple(builder, arguments[0]), beats)

        return typing.unify_types(*values)(types.StarArgTuple(values)), emit

    return intrinsic(extreme)


_IN_PLACE = {"min": _extreme(operator.lt), "max": _extreme(operator.gt), "int": cast_int}


@register_pass(mutates_CFG=False, analysis_only=False)
class _BuiltinsInPlace(FunctionPass):
    _name = "bandit_sim_builtins_in_place"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for statement in block.find_insts(ir.Assign):
                found = statement.value
                if isinstance(found, ir.Global) and found.name in _IN_PLACE:
                    found.value = _IN_PLACE[found.name]
        return True


class _LeanCompiler(Compiler):
    library: type[_Library]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [entry for entry in pipeline.passes if entry[0] not in _NEEDLESS]
        pipeline.add_pass_after(_BuiltinsInPlace, ReconstructSSA)
        pipeline.add_pass_after(_UnsignedIndices, NopythonTypeInference)
        pipeline.finalize()
        return [pipeline]


class EntryCompiler(_LeanCompiler):
    """Compiles a function that Python will call."""

    library = _EntryLibrary


class CalleeCompiler(_LeanCompiler):
    """Compiles a function that only compiled code will call."""

    library = _CalleeLibrary
