"""Selecting and counting what parses hold."""
