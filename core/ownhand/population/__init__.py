"""Letter forms pooled from many writers: the built-in styles, and what a person borrows (Wang et al. §6)."""
