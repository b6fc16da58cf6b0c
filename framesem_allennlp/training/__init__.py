"""Plugins for the AllenNLP trainer."""
