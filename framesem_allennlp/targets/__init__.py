"""Target identification: which words evoke a frame?"""
