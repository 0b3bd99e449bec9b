"""The models that scikit-learn fits."""
