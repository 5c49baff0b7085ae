"""A picture as HTML that needs no other file."""

from base64 import b64encode
from html import escape


def image_tag(png: bytes, description: str, width: int) -> str:
    """`width` is in CSS pixels; a narrower page shrinks the picture."""
    source = f"data:image/png;base64,{b64encode(png).decode()}"
    return (
        f'<img alt="{escape(description)}" width="{width}" style="max-width: 100%" src="{source}">'
    )
