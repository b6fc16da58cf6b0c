"""`framesem serve`: the parser over HTTP, and a page to try it on."""
