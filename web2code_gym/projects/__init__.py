"""Front-end projects: their files, their packages, and the builder that turns them into sites."""
