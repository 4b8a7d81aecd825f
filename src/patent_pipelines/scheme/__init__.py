"""The CPC and the IPC: their symbols, and their labels as a tree."""
