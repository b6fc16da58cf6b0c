"""From records to parses: the parser behind every entry point."""
