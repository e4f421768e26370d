"""File formats: from bytes to blocks of cells, and back."""
