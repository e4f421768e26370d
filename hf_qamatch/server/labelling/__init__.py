"""The page on which a user confirms or corrects the model's guesses, and retrains it."""
