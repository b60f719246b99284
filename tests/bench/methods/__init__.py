"""The parts of the benchmark in methods.py."""
