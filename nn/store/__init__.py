"""What is kept on disk: model files, models by name, and the user's folder."""
