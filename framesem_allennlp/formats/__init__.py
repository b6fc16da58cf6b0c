"""The file formats of records, with their readers and writers."""
