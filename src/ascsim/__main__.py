"""`python -m ascsim` is the `ascsim` command."""

from ascsim.cli import main

main()
