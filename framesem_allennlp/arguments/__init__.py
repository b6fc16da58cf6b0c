"""Argument identification: which spans fill the roles of a frame?"""
