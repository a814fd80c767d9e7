"""Robots and generated parts: dimensions in, USD out."""
