"""Model archives: their format, what travels in them, and how they are joined."""
