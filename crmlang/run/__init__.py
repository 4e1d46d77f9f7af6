"""Runs a resolved spec over a stream of DNA, and gives a stream of tables."""
