"""The vectors of tokens, targets, frames and roles, which the tasks share."""
