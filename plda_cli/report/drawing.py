"""The report's optional libraries, and a chart as a file."""

from importlib.util import find_spec

from plda_cli.core.errors import PldaError
from plda_cli.report.svg import MARGIN, Picture, element

FORMATS = ("svg", "png")
PNG_SCALE = 4  # over 300 dots per inch in a paper's column


def require_extra(style: str | None = None) -> None:
    """For the page, and for charts in this format."""
    if not all(map(find_spec, ["jinja2", *["vl_convert"] * (style == "png")])):
        raise PldaError("the report needs the `report` extra: pip install jinja2 vl-convert-python")


def file_of(picture: Picture, style: str) -> bytes:
    """The content of a file in one of the FORMATS."""
    if style == "svg":
        return picture.svg().encode()
    import vl_convert

    white = element("rect", x=-MARGIN, y=-MARGIN, width="100%", height="100%", fill="white")
    paper = picture._replace(body=white + picture.body)
    return vl_convert.svg_to_png(paper.svg(), scale=PNG_SCALE)
