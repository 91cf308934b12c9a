"""The word lists: `names` for columns' names, and `terms` for what cells say."""
