"""What runs a checkpoint: torch or ONNX Runtime, behind one protocol."""
