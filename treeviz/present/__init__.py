"""What a picture says: folding, wording, number format, colours and highlight."""
