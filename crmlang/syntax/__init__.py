"""Text to nodes and back, with comments kept. No Lark object leaves this package."""
