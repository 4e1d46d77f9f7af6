"""Made-up records from a model of any kind, with their true sites."""
