"""The parts of scripts/check-r600-peers."""
