"""What an interactive page needs to fold, search and route without Python."""
