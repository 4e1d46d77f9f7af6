"""How long work tells its caller how far it has come."""

from collections.abc import Callable

Progress = Callable[[str, float, float | None], None]  # what is going on, work done, work in all


def quiet(_text: str, _done: float, _total: float | None) -> None:
    pass
