"""What the subcommands of `patent-pipelines` do."""
