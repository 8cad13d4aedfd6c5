"""The `headwise` command, one file per subcommand."""
