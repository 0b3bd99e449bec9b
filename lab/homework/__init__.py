"""A lesson as one HTML file that needs no server: its experiments are recorded beforehand."""
