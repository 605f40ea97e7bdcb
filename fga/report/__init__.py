"""A session as a document: the report, and its Markdown and HTML exports."""
