"""The segmentation service: stateless, and thin over `ownhand.segmentation`."""
