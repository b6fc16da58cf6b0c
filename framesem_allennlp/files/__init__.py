"""What every reader shares: lines of text, strict JSON, and the count of what was skipped."""
