"""Showing one failure again: under a debugger, or as a program that stands alone."""
