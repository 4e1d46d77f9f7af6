"""How well a model tells two classes apart, and which lines earn their place."""
