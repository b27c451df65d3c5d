"""Starting one witnessed process and cleaning up after it."""
