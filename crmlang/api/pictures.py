"""Pictures of specs."""

import os

from crmlang import files
from crmlang.diagnostics import error
from crmlang.model.spec import ModelNames, ResolvedSpec

PICTURE_FORMATS = ("svg", "png", "pdf")


def draw(
    spec: ResolvedSpec,
    path: files.PathLike,
    *,
    model: ModelNames = None,
    format: str | None = None,
    all_edges: bool = False,
) -> None:
    """Writes a picture of the spec's models. `format` defaults to the path's ending.

    A crowded hmm shows only its likeliest edges, unless `all_edges` is set.
    """
    ending = os.path.splitext(os.fspath(path).removesuffix(".gz"))[1]
    format = format or ending[1:].lower() or "svg"
    if format not in PICTURE_FORMATS:
        raise error("bad-option", f"cannot draw as '{format}'", hint="choose svg, png or pdf")
    picture = _picture(spec, model, format, all_edges)
    with files.writing(path) as stream:
        stream.write(picture)


def svg(spec: ResolvedSpec, *, model: ModelNames = None, all_edges: bool = False) -> str:
    """The picture as one `<svg>` element, fit for a notebook or a web page."""
    text = _picture(spec, model, "svg", all_edges).decode()
    return text[text.index("<svg") :]


def _picture(spec: ResolvedSpec, model: ModelNames, format: str, all_edges: bool) -> bytes:
    from crmlang.report.draw.picture import picture

    return picture(spec, model, format, all_edges)
