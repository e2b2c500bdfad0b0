"""One module for each command; `ownhand_cli.main` imports only the one that runs."""
