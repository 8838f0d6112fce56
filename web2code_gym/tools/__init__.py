"""What the commands do: building task sets, evaluating, training, scoring and reporting."""
