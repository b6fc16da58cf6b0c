"""SEMAFOR (Das, Schneider, Chen and Smith, 2010). docs/semafor.md lists its features."""
