"""The services: one process each, thin over the library."""
