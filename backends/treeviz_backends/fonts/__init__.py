"""Real fonts for every character: installed ones first, then the bundled CJK font."""
