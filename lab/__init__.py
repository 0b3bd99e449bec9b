"""Everything Holdout Lab computes. Only the launcher imports Streamlit."""
