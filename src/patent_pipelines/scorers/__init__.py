"""Sources of evidence that a label belongs to a document. One file per scorer."""
