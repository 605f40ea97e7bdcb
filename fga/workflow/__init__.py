"""What fga does. Start reading at `lifecycle.analyze`."""
