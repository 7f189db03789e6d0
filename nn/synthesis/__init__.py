"""Handwriting that the public sets lack, made up from strokes."""
