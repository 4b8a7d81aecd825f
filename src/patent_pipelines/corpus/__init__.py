"""Patents as one table: its schema, its shards, its identifiers and its split."""
