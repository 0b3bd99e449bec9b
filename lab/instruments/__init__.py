"""Instruments that show overfitting. They get the rows outside the test set, and never a test row."""
