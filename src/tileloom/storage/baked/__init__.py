"""Baked stores: a window of a world as sharded, compressed Zarr v3 arrays."""
