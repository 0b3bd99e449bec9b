"""The live view's side of the server: its socket, and what goes over it."""
