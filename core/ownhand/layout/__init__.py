"""Text onto pages, and pages back into lines."""

from ownhand.layout.composing import compose
from ownhand.layout.document import Document
from ownhand.layout.page import PAPERS, Page, default_page

__all__ = ["PAPERS", "Document", "Page", "compose", "default_page"]
