"""Both papers' protocols, run on any corpus."""
