"""Groups, odd claims and rules: what a file holds before anybody asks it a question."""
