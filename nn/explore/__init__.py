"""The Explore view's experiments on a trained network. They keep no state and know no HTTP."""
