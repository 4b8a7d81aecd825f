"""From the files that users have to a corpus. One reader per format."""
