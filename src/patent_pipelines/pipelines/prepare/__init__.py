"""Corpus → split, labels and translations: the start of classifiers and of `ipc_study`."""
