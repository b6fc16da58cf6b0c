"""From records to parses: loading an archive, and running its stages in turn."""
