"""The synthesis service: writes text in styles that it caches."""
