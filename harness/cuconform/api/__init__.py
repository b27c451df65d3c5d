"""Facts about the CUDA API: the catalogue of entry points and the profiles of real drivers."""
