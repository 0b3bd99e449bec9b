"""Models: each is one entry in `catalog`. Entries import torch and scikit-learn only when a worker runs them."""
