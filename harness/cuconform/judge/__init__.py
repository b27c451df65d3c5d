"""From traces to checks and findings, in four steps: `align`, `compare`, `allow` and `attribute`."""
