"""Frame identification: which frame does a target evoke?"""
