"""Saved results as a terminal summary, a page, JUnit XML or Markdown."""
