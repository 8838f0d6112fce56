"""Node, and the npm and pip packages that sites install without a network. docs/packages.md is the manual."""
