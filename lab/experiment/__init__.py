"""Running a `Spec`. Hold-out runs and cross-validation take the same path."""
