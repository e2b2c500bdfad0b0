"""The training service, which keeps writers and samples, and the workers that run its jobs."""
