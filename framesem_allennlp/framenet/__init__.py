"""A FrameNet release's XML, and the lexicon on disk."""
