"""The unit of six periods: its plans, and worksheets and keys that are made from the lessons."""
