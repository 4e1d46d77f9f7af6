"""Pictures of specs. Each model is a panel, laid out in points on one canvas that grows to fit."""
