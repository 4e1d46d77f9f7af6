"""Compiles kernels to object code with one entry point, which takes a frame of arguments.

It runs as a process of its own, which serves pickled requests on its standard streams. There numba
can be told not to optimise each function by itself, and its memory is not the scan's.
"""

import ctypes
import gc
import pickle
import sys
import traceback
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core.codegen import JITCodeLibrary, JITCPUCodegen
from numba.core.registry import cpu_target

from crmlang.native.frames import read, type_of
from crmlang.native.jit import OPTIONS, jit, llvm


def serve() -> None:
    """Answers each request with object code, or with the text of what went wrong."""
    requests, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    gc.set_threshold(100_000)
    # numba would make machine code for every function, and none of it runs here.
    JITCodeLibrary._finalize_specific = JITCPUCodegen.set_env = lambda *_: None
    while requests.peek(1):  # type: ignore[union-attr]
        try:
            answer: bytes | str = object_code(*pickle.load(requests))
        except Exception:
            answer = traceback.format_exc()
        pickle.dump(answer, answers)
        answers.flush()


def object_code(home: str, name: str, args: tuple[Any, ...], symbol: str, vectorise: bool) -> bytes:
    """Code for arguments like `args`, with `symbol` as its only export.

    It has numba's calling convention: `int32 status = symbol(&result, &exception, frame)`.
    """
    entry: Any = jit(_from_frame(home, name, args))
    entry.compile((types.int64,))
    (compiled,) = entry.overloads.values()
    module = binding.parse_assembly(compiled.library.get_llvm_str())
    for part in (*module.functions, *module.global_variables):
        if part.name == compiled.fndesc.llvm_func_name:
            part.name = symbol
        elif not part.is_declaration:
            part.linkage = "internal"
    machine = _target_machine()
    _optimise(module, machine, vectorise)
    for part in module.functions:
        if part.is_declaration and part.name.startswith(("numba_", "NRT_", "Py")):
            raise TypeError(f"kernel {name} calls into Python or allocates: {part.name}")
    return bytes(machine.emit_object(module))


def with_bounds_checks(home: str, name: str, args: tuple[Any, ...]) -> Callable[[bytes], int]:
    """The kernel as plain numba runs it, which can raise IndexError."""
    entry = numba.njit(**OPTIONS)(_from_frame(home, name, args))
    return lambda frame: int(entry(ctypes.cast(ctypes.c_char_p(frame), ctypes.c_void_p).value))


def _from_frame(home: str, name: str, args: tuple[Any, ...]) -> Callable[[int], Any]:
    function, arguments = getattr(import_module(home), name), type_of(args)

    @llvm
    def unpack(_typing: Any, address: Any) -> Any:
        def generate(context: Any, builder: ir.IRBuilder, _signature: Any, values: Any) -> Any:
            words = builder.inttoptr(values[0], values[0].type.as_pointer())
            return read(context, builder, arguments, words)

        return arguments(address), generate

    def call(address: int) -> np.int64:
        return np.int64(function(*unpack(address)))

    return call


def _target_machine() -> binding.TargetMachine:
    """This CPU, or the one that `NUMBA_CPU_NAME` names."""
    triple, cpu, features = cpu_target.target_context.codegen().magic_tuple()
    target = binding.Target.from_triple(triple)
    return target.create_target_machine(cpu, features, opt=3, codemodel="jitdefault", jit=True)


def _optimise(module: binding.ModuleRef, machine: binding.TargetMachine, vectorise: bool) -> None:
    """Once for the whole kernel, in place of numba's pass over each function and its callees."""
    tuning = binding.create_pipeline_tuning_options(speed_level=3 if vectorise else 2)
    tuning.loop_vectorization = tuning.loop_interleaving = tuning.loop_unrolling = vectorise
    passes = binding.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
