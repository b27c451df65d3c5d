"""Pure functions from traces to checks, and from checks to findings."""
