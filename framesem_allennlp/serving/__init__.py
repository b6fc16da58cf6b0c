"""Parsing in many processes: the HTTP server, the workers and Ray."""
