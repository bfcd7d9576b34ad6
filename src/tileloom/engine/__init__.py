"""Stages, fields and plans, and how any window of them is evaluated."""
