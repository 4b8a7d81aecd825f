"""Compiling with numba, and the pieces that kernels in several files share."""
