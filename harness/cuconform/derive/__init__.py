"""The maintainer's derivation of the catalogue from toolkit headers and driver profiles."""
