"""The rules, candidates and features of SEMAFOR. docs/semafor.md lists them."""
