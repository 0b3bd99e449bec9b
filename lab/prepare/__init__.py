"""From rows to what a model sees: splits, folds and feature vectors."""
