"""The second stage: soft labels from a teacher."""
