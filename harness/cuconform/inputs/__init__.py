"""The YAML that people write: manifests and cases."""
