"""Speed and memory beside peers. Run a module with `python -m benchmarks.NAME`."""
