"""Tools for Vision2Web: drafting tasks, and measuring the verifier."""
