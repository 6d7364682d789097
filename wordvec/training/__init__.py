"""What all trainers share: settings, weights, the epoch driver, checkpoints and history."""
