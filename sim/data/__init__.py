"""Readers and writers of data files. Nothing here is compiled into a kernel."""
