"""Vision2Web: episodes in which a policy builds a site."""
