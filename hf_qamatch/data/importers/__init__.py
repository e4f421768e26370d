"""Services' exports as threads. Each importer only yields posts; `opening.py` lists them."""
