"""The parts of tools/neon-model.py."""
