"""What scorers and cut-offs see of a document: its n-grams, its citations and its counts."""
