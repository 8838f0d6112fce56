"""The font families that generated pages use, and their Debian packages."""

FONT_PACKAGES = {
    "Liberation Sans": "fonts-liberation",
    "DejaVu Sans": "fonts-dejavu-core",
    "Noto Color Emoji": "fonts-noto-color-emoji",
    "Inter": "fonts-inter",
    "Lato": "fonts-lato",
    "Open Sans": "fonts-open-sans",
    "Caladea": "fonts-crosextra-caladea",
    "WenQuanYi Micro Hei": "fonts-wqy-microhei",
}
