"""Teaches a trained joint model the corrections, words and frames of a user: `framesem adapt`."""
