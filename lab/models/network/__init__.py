"""The neural network. Only `entry` may be imported without torch."""
