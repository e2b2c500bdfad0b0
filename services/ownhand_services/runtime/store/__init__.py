"""The store, which is the truth: a folder, or a bucket named by URL."""

from pathlib import Path

from ownhand_services.runtime.settings import Settings
from ownhand_services.runtime.store.base import Store as Store
from ownhand_services.runtime.store.base import StoreError as StoreError
from ownhand_services.runtime.store.folder import FolderStore


def open_store(settings: Settings) -> Store:
    url = settings.store_url
    if "://" not in url.removeprefix("file://"):
        return FolderStore(Path(url.removeprefix("file://")) if url else settings.data_dir / "store")
    from ownhand_services.runtime.store.bucket import BucketStore

    return BucketStore(url)
