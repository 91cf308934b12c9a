"""The rules that fill in a book. Past reading, they are the only code that looks at a column's name."""
