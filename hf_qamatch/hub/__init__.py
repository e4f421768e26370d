"""What a checkpoint needs on the Hugging Face Hub."""
