"""Every word list: `names` for columns' names, and `terms` for what cells say."""
