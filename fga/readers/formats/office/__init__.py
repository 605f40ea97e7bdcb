"""The files of word processors, and decks and workbooks."""
