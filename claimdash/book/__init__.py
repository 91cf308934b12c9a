"""What a table means as claims. `understanding.book_of` decides it once, and everything else reads it."""
