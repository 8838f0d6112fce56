"""A small page of the kind that users import, and shorthands for patches."""

CARD = """
    <div class="card">
      <h3 class="title mb-2">{name}</h3>
      <p class="note muted">{note}</p>
      <span class="badge {tone}">{count} left</span>
      <a class="button" href="#">Add to basket</a>
    </div>"""
CARDS = [
    ("Crème pot", "Glazed stoneware for the oven", "good", 24),
    ("茶碗 bowl", "Holds a generous cup of tea", "low", 3),
    ("Salt cellar", "Turned from a single piece of ash", "good", 118),
    ("Linen cloth", "Softer with every wash", "low", 7),
]
SHOP = f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<title>Shop</title>
<style>
  body {{ margin: 0; font: 16px/1.5 Arial, sans-serif; color: #222222 }}
  header {{ display: flex; justify-content: space-between; padding: 20px 40px; background: #17324d }}
  header a {{ margin-left: 24px; color: #ffffff }}
  .hero {{ height: 380px; padding: 60px 40px; background: #f3ead8; text-align: center }}
  .hero h1 {{ font-size: 44px; color: #17324d }}
  .row {{ display: flex; gap: 24px; padding: 40px }}
  .card {{ width: 240px; padding: 16px; border: 2px solid #8899aa; border-radius: 12px }}
  .title {{ margin-top: 0; font-size: 20px }}
  .badge {{ display: inline-block; padding: 4px 8px }}
  .good {{ background: #bfe8c5 }}
  .low {{ background: #f5a48b }}
  .button {{ display: block; margin-top: 12px; padding: 8px; background: #17324d; color: #ffffff }}
  .muted {{ color: #778899 }}
  .accent {{ color: #c2410c }}
  .mb-2 {{ margin-bottom: 8px }}
  .mb-5 {{ margin-bottom: 28px }}
  footer {{ padding: 80px 40px; background: #dde4ec; font-size: 14px }}
</style>
</head>
<body>
  <header><b style="color: #f3ead8">Pantry 🍋</b><nav><a>Kitchen</a><a>Table</a><a>Garden</a></nav></header>
  <section class="hero"><h1 class="mb-5">Things for slow cooking</h1>
    <p class="accent mb-2">Free delivery over €40 until 12 May</p></section>
  <div class="row">{"".join(CARD.format(name=n, note=o, tone=t, count=c) for n, o, t, c in CARDS)}
  </div>
  <footer><p class="muted mb-5">Open from 9 to 17 on weekdays</p><p class="accent">Write to us</p></footer>
</body>
</html>
"""


def block(search, replace):
    return f"<<<<<<< SEARCH\n{search}\n=======\n{replace}\n>>>>>>> REPLACE\n"


def with_css(css):
    return block("</head>", f"<style>{css}</style></head>")
