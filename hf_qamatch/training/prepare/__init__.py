"""The first stage: from the splits that a user brings to the tables that training reads."""
