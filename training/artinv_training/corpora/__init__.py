"""Readers for speech corpora, with and without articulography."""
