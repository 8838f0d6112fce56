"""A file's name -> its media type."""

import mimetypes

# The built-in table alone, so that a machine's own /etc/mime.types can't change a render.
MEDIA_TYPES = mimetypes.MimeTypes()
for _type, _suffix in (
    ("image/webp", ".webp"),
    ("font/woff", ".woff"),
    ("font/woff2", ".woff2"),
    ("font/ttf", ".ttf"),
    ("font/otf", ".otf"),
):
    MEDIA_TYPES.add_type(_type, _suffix)


def media_type_of(name: str) -> str:
    return MEDIA_TYPES.types_map[True].get("." + name.rpartition(".")[2].lower(), "application/octet-stream")
