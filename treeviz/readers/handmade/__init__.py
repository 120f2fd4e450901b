"""Trees that people build by hand, in every common dict shape."""
