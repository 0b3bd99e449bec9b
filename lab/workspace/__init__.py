"""What one learner has in hand: the experiment, its runs, and the sealed test set."""
