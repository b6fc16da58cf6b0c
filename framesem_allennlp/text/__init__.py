"""From a user's text to the tokens that the models read, and back."""
