"""Only speed: threads, processes, the cache and BLAS. None of the lessons is in here."""
