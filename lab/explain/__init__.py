"""Why a model answers as it does: column importance, the effect of one column, and contributions for one row."""
