"""The lifecycle: find the topics, plan, run the agents and write the report, for one document or a batch."""
