"""A typed client for an Ownhand server. It imports neither numba nor scikit-learn."""

from ownhand_client.client import Client
from ownhand_client.errors import ApiError

__all__ = ["ApiError", "Client"]
