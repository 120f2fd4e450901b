"""Trees as other programs print them, often with more of the console around them."""
