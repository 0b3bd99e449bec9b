"""The pages. Each reads controls, calls `lab` and shows the answer."""
