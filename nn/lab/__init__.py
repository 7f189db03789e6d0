"""The page's lab: training runs, experiments, teaching and classes. It knows nothing of HTTP.

`lab` puts the parts together. To follow a run, read `runs` (what its owner can do with it), then
`scheduler` (when it gets a worker process) and `trainer` (what the worker does).
"""
