"""Speed, measured beside peers. `make bench` runs it all; docs/performance.md has the results."""
