"""Finding, caching and serving images."""
