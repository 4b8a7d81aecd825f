"""From the scorers' evidence to a ranking, probabilities and a chosen set of labels."""
