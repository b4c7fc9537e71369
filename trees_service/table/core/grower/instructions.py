"""Machine instructions that Numba has no words for. They work inside kernels only."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

_INT32 = ir.IntType(32)


def _instruction(function: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(function))


@_instruction
def add_pair(_: Any, pairs: Any, index: Any, gradient: Any, packed: Any) -> Any:
    """Add to both fields of `pairs[index]` in one 128-bit addition, which Numba would make two."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(pairs)(context, builder, arguments[0])
        if context.enable_boundscheck:
            length = builder.extract_value(array.shape, 0)
            cgutils.do_boundscheck(context, builder, arguments[1], length, 0)
        both = ir.VectorType(ir.IntType(64), 2)
        place = builder.gep(builder.bitcast(array.data, both.as_pointer()), [arguments[1]])
        step = ir.Constant(both, None)
        for lane, value in enumerate(arguments[2:]):
            step = builder.insert_element(step, value, _INT32(lane))
        builder.store(builder.add(builder.load(place, align=8), step), place, align=8)

    return types.void(pairs, types.int64, types.int64, types.int64), emit


@_instruction
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest 1."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.int64(types.int64), emit


def _element(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The address in the first argument of the second, counted as if the array were flat."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


@_instruction
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start bringing an element into the cache. Any index is safe."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        place = builder.bitcast(_element(context, builder, signature, arguments), cgutils.voidptr_t)
        shape = ir.FunctionType(ir.VoidType(), [place.type, _INT32, _INT32, _INT32])
        function = builder.module.declare_intrinsic("llvm.prefetch", [place.type], shape)
        builder.call(function, [place, _INT32(0), _INT32(3), _INT32(1)])  # read, keep, data

    return types.void(array, types.int64), emit


@_instruction
def publish(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Store an int64. A thread that `observe`s it also sees all that was written before."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        place = _element(context, builder, signature, arguments)
        builder.store_atomic(arguments[2], place, "release", 8)

    return types.void(array, types.int64, types.int64), emit


@_instruction
def observe(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(_element(context, builder, signature, arguments), "acquire", 8)

    return types.int64(array, types.int64), emit


@_instruction
def call(_: Any, address: Any) -> Any:
    """Call a C function of no arguments. One given by ctypes would keep a kernel from its cache."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.call(builder.inttoptr(arguments[0], ir.FunctionType(_INT32, []).as_pointer()), [])

    return types.void(types.int64), emit
