"""Sparse linear models on CSR buffers: solvers, clustering and the label tree."""
