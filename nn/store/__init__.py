"""What digitlab keeps on disk: model files, their names and limits, and the user's folder."""
