"""`tileloom play`: a small game that uses only Tileloom's public names. Start at `loop.py`."""
