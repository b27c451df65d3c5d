"""`python -m cuconform`."""

from cuconform.cli.main import main

main()
