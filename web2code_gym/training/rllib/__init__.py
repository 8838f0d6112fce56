"""PPO and self-play with RLlib."""
