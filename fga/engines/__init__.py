"""What answers a call. Only this package knows how fabric behaves."""
