"""Calls a kernel: finds its object code in the cache or has it compiled, and passes arguments."""

import ctypes
import os
import re
import struct
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from crmlang.diagnostics import CrmError
from crmlang.files import cache_folder, writing

Value = TypeVar("Value")

_ROOT = Path(__file__).parents[2]
_OWN_IMPORT = re.compile(r"^from (crmlang[\w.]*) import (\([^)]*|.*)", re.MULTILINE)
_WORD = ctypes.POINTER(ctypes.c_int64)
_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int32, _WORD, _WORD, ctypes.c_char_p)
_DIGEST_SIZE = 16
# An array's data pointer, read as numpy's C interface does: `array.ctypes` is ten times slower.
_DATA_FIELD, _word_at = object.__basicsize__, ctypes.c_int64.from_address
_llvm_lock = threading.Lock()
_packed_kinds: dict[tuple[object, ...], object] = {}


class Packed(Generic[Value]):
    """An argument that many calls share, turned into words once."""

    def __init__(self, value: Value) -> None:
        self.value, self.words, kinds = value, list[int](), list[object]()
        _flatten((value,), self.words, kinds)
        self.kind = _packed_kinds.setdefault(tuple(kinds), object())  # quick to hash


class Kernel:
    """A function of a kernel module, named but not imported.

    Without `vectorise`, loops stay as written: right for a kernel of short loops and many branches.
    """

    def __init__(self, module: str, name: str, vectorise: bool = True) -> None:
        self._module, self._name, self._vectorise = module, name, vectorise
        self._entries: dict[tuple[object, ...], Callable[[bytes], int]] = {}
        self._loading = threading.Lock()

    def __call__(self, *args: Any) -> int:
        entry, words = self.load(*args)
        return entry(struct.pack(f"{len(words)}q", *words))

    def load(self, *args: Any) -> tuple[Callable[[bytes], int], list[int]]:
        """The code for arguments like these, and their words."""
        words: list[int] = []
        kinds: list[object] = []
        _flatten(args, words, kinds)
        signature = tuple(kinds)
        if (entry := self._entries.get(signature)) is None:
            with self._loading:
                if signature not in self._entries:
                    plain = tuple(arg.value if isinstance(arg, Packed) else arg for arg in args)
                    self._entries[signature] = self._entry(plain)
            entry = self._entries[signature]
        return entry, words

    def _entry(self, args: tuple[Any, ...]) -> Callable[[bytes], int]:
        signature: list[object] = []
        _flatten(args, [], signature)
        if os.environ.get("NUMBA_BOUNDSCHECK") == "1":
            from crmlang.native.compiler import with_bounds_checks

            return with_bounds_checks(self._module, self._name, args)
        with _llvm_lock:
            toolchain = _toolchain()
        identity = (toolchain, _source_digest(self._module), signature, self._vectorise)
        symbol = f"{self._name}_{_digest(repr(identity).encode()).hex()}"
        path = cache_folder() / f"{symbol}.o"
        code = _read_cached(path)
        if code is None:
            from crmlang.native.compiler_process import compile_kernel

            code = compile_kernel(self._module, self._name, args, symbol, self._vectorise)
            with suppress(CrmError), writing(path) as stream:  # else the next run compiles again
                stream.write(_digest(code) + code)
        with _llvm_lock:
            return _link(code, symbol)


def _flatten(values: tuple[Any, ...], words: list[int], kinds: list[object]) -> None:
    for value in values:
        if isinstance(value, np.ndarray):
            if not value.flags.c_contiguous:
                raise TypeError("kernels take C-contiguous arrays")
            words.append(_word_at(id(value) + _DATA_FIELD).value)
            words += value.shape
            kinds.append((value.dtype, value.ndim))
        elif isinstance(value, Packed):
            words += value.words
            kinds.append(value.kind)
        elif isinstance(value, tuple):
            kinds.append((getattr(value, "_fields", ()), len(value)))
            _flatten(value, words, kinds)
        elif isinstance(value, float | np.floating):
            words += struct.unpack("q", struct.pack("d", value))
            kinds.append(float)
        else:
            words.append(int(value))
            kinds.append(int)


def _digest(content: bytes) -> bytes:
    return blake2b(content, digest_size=_DIGEST_SIZE).digest()


def _read_cached(path: Path) -> bytes | None:
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    digest, code = stored[:_DIGEST_SIZE], stored[_DIGEST_SIZE:]
    return code if digest == _digest(code) else None


@cache
def _source_digest(module: str) -> bytes:
    """Changes with the module's text and that of the crmlang modules it takes names from."""
    path = _ROOT.joinpath(*module.split("."))
    text = path.with_suffix(".py").read_text("utf-8")
    imported = []
    for home, names in _OWN_IMPORT.findall(text):
        folder = _ROOT.joinpath(*home.split("."))
        parts = (name for name in re.findall(r"\w+", names) if (folder / f"{name}.py").exists())
        imported += [f"{home}.{name}" for name in parts] if folder.is_dir() else [home]
    return _digest(text.encode() + b"".join(map(_source_digest, imported)))


@cache
def _toolchain() -> tuple[object, ...]:
    """All else that the code depends on. Machines of a cluster may share one home folder."""
    import llvmlite
    from llvmlite import binding

    return (
        llvmlite.__version__,  # each numba release series has an llvmlite of its own
        _source_digest("crmlang.native.compiler"),
        binding.get_process_triple(),
        binding.get_host_cpu_name(),
        binding.get_host_cpu_features().flatten(),
        sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_")),
    )


@cache
def _engine() -> Any:
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine()
    return binding.create_mcjit_compiler(binding.parse_assembly(""), machine)


def _link(code: bytes, symbol: str) -> Callable[[bytes], int]:
    from llvmlite import binding

    _engine().add_object_file(binding.ObjectFileRef.from_data(code))
    _engine().finalize_object()
    entry = _ENTRY(_engine().get_function_address(symbol))

    def call(frame: bytes) -> int:
        result = ctypes.c_int64()
        if entry(result, ctypes.c_int64(), frame):
            raise RuntimeError(f"kernel {symbol} failed; this is a bug in crmlang")
        return result.value

    return call
