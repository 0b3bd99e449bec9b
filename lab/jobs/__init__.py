"""Running functions on worker processes."""
