"""Kernels: numba functions that run without importing numba.

Importing numba and waking its cache takes longer than scanning a yeast genome. So a kernel is
compiled once to object code in the user's cache, and later runs load that through llvmlite alone.

    find = Kernel("crmlang.hits.kernels", "find_hits")   # the module is imported only to compile
    count = find(codes, tables, found)

A kernel is a `crmlang.native.jit.jit` function. It takes numbers, C-contiguous arrays and (named)
tuples of these, returns an integer, allocates nothing, and runs without the GIL.
"""

from crmlang.native.kernel import Kernel, Packed

__all__ = ["Kernel", "Packed"]
