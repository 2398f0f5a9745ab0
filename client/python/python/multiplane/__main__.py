"""`python -m multiplane` runs the `multiplane` program."""

from ._program import main

main()
