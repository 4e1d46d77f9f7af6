"""What `import crmlang` offers. Heavy layers load only when a call needs them."""
