"""A typed client for a running Ownhand."""
