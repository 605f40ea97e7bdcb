"""What the tests and the benchmark share: a stand-in fabric, a model server, and texts."""
