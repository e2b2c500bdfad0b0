"""Text onto pages, and pages back into lines."""

from ownhand.layout.composing import compose
from ownhand.layout.document import Document
from ownhand.layout.page import PAPERS, Page, default_page
from ownhand.layout.splitting import as_lines, split_lines, split_pages

__all__ = ["PAPERS", "Document", "Page", "as_lines", "compose", "default_page", "split_lines", "split_pages"]
