"""The words that the grammar knows. Any other word is taken to describe what a page is about."""

import re

from web2code_gym.verifier.grammar.words import words_of

# A kind of thing on a page, and its nouns in the singular. Of several that end a phrase, the longest counts.
_NOUNS = {
    "page": "page, webpage, screen, view, site, website, browser, window, application, app, user, visitor,"
    " viewport, it, document",
    "content": "content, content area, main area, body, page body, main panel, content pane, content panel,"
    " page content, interface",
    "header": "header, top bar, topbar, header bar, app bar, site header, top menu",
    "navigation": "navigation, nav, navbar, nav bar, navigation bar, menu bar, navigation menu, nav menu,"
    " main menu, top navigation menu",
    "sidebar": "sidebar, side bar, side menu, side navigation, side panel, sidebar menu, sidebar navigation,"
    " side column, left column, right column, left panel, right panel, left menu, left navigation, sidenav,"
    " left navigation menu, sidebar navigation menu, side navigation menu",
    "footer": "footer",
    "dialog": "dialog, dialogue, modal, popup, lightbox, overlay, dialog box, modal window, popup window,"
    " drawer, offcanvas, popover",
    "menu": "menu, submenu, dropdown, dropdown list, dropdown panel, flyout",
    "section": "section, area, panel, block, box, region, part, widget, container, pane, segment, portion,"
    " module, group, strip, band, callout, toolbar, bar, subsection, component, element, editor, side",
    "hero": "hero, banner, masthead, jumbotron, hero section, hero area, banner section, header section",
    "heading": "heading, headline, title, subheading, header text, section header, h1, h2, h3, subhead",
    "text": "text, label, caption, subtitle, tagline, slogan, name, word, phrase, line, role, job title,"
    " position, author, byline, category, tag, status, location, badge, indicator, placeholder,"
    " term, sentence,"
    " metadata, attribution, keyword, hint, tooltip, legend, greeting, wording, venue, username, sender,"
    " subject, unit, type, signature, key, chip, pill",
    "prose": "paragraph, description, summary, excerpt, introduction, intro, body text, bio, biography,"
    " explanation, blurb, teaser, snippet, copy, quote, quotation, blockquote, answer, story, statement",
    "message": "message, alert, notification, toast, notice, warning, error, confirmation, feedback, prompt",
    "topic": "information, info, detail, instruction, guidance, material, overview, documentation, guideline,"
    " data, discussion, stuff, note, step",
    "list": "list, listing, grid, gallery, collection, series, set, feed, timeline, index,"
    " directory, catalog,"
    " catalogue, toc, site map, accordion, tree, checklist, selection, range, variety, array, breakdown,"
    " lineup, stack",
    "item": "item, entry, post, article, product, result, thread, topic, question, plan, tier, project,"
    " member, testimonial, review, comment, event, preview, bullet, bullet point, record, story item, offer",
    "card": "card, tile, card item, teaser card",
    "table": "table, datatable, data grid, spreadsheet, matrix",
    "column": "column, column header, column heading, table header, column title, column name, header row",
    "row": "row",
    "form": "form",
    "field": "field, input, textbox, text box, input box, textarea, text area, search box, search bar,"
    " message box, comment box, picker, form control, filter box, email box, password box, entry box",
    "select": "select, selector, select box, select menu, combobox, select list, dropdown selector,"
    " select dropdown",
    "checkbox": "checkbox, radio, radio button, switch, toggle switch, radio option",
    "button": "button, btn, cta, control, toggle, toggler, arrow, chevron, caret, trigger,"
    " action, filter, dot",
    "link": "page number, link, hyperlink, anchor, menu item, nav item, navigation item, menu entry, menu"
    " option, shortcut,"
    " sidebar item, navbar item, dropdown item, navigation entry, sidebar entry",
    "option": "option, choice",
    "tab": "tab",
    "image": "image, picture, photo, photograph, thumbnail, illustration, screenshot, portrait, graphic,"
    " artwork, cover, poster, headshot, mockup, imagery, diagram, figure, background image, drawing",
    "icon": "icon, symbol, avatar, glyph, emoji, checkmark, check mark, star, rating, spinner,"
    " bell, hamburger",
    "logo": "logo, brand, brand name, site name, site title, wordmark, branding, brand link, logo link,"
    " brand title, logo image, brand text",
    "chart": "chart, graph, plot, visualization, visualisation, gauge, sparkline, histogram",
    "map": "map",
    "video": "video, player",
    "code": "code, code block, code example, code snippet, code sample, code list, command, example code,"
    " command line, source code, code box",
    "price": "price, cost, price tag, fee",
    "date": "date, date range, timestamp",
    "number": "number, count, counter, total, percentage, amount, statistic, stat, metric, value,"
    " subtotal, kpi",
    "email": "email address",
    "phone": "phone number, telephone number",
    "breadcrumb": "breadcrumb, breadcrumb trail, breadcrumb navigation, breadcrumb path, breadcrumb bar",
    "pagination": "pagination, pager, pagination control, paging control, pagination link, pagination button,"
    " pagination bar",
    "carousel": "carousel, slider, slideshow, slide",
    "progress": "progress bar, progress indicator, skill bar, meter",
    "calendar": "calendar",
    "url": "url, address bar",
}
KINDS = {noun.strip(): kind for kind, nouns in _NOUNS.items() for noun in nouns.split(",")}
LONGEST_NOUN = max(noun.count(" ") for noun in KINDS) + 1
LANDMARKS = words_of("header navigation sidebar footer")
CONTROLS = words_of("field select checkbox button link option tab")
COLLECTIONS = words_of("card item list row")
PICTURES = words_of("image icon logo chart map video")
WRITTEN = words_of("name text message heading prose number price date email phone")
SPOTS = words_of("top bottom upper lower left right center centre middle end start beginning")
# As the first half of a compound, as in "sidebar link", such a noun says where the thing is.
CONTAINERS = LANDMARKS | words_of("dialog menu table form hero breadcrumb pagination carousel card")
# Nouns that only give the shape of what follows them, as in "a row of icons".
COLLECTIVES = words_of(
    "list listing grid gallery collection series set feed row group selection range variety array number"
    " couple pair lineup stack column strip line sequence index directory catalog catalogue timeline menu bar"
)
# These nouns also say what the thing is about: a "review" is not just any item.
TELLING = words_of(
    "product project member testimonial review comment event question plan thread post article error warning"
    " timeline bell hamburger star rating avatar arrow chevron toggle toggler filter total subtotal"
    " search textarea message email password"
)

DETERMINERS = words_of("the a an its their this that these those some any his her our your another both")
EACH = words_of("each every all")
SEVERAL = words_of("several multiple many various numerous few more")
_NUMBERS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty"""
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
NUMBERS = {word: at for at, word in enumerate(_NUMBERS.split(), 1)} | {"single": 1, "dozen": 12}
ORDINALS = {word: at for at, word in enumerate(_ORDINALS.split(), 1)}
ORDINALS |= {
    "1st": 1,
    "2nd": 2,
    "3rd": 3,
    "topmost": 1,
    "leftmost": 1,
    "rightmost": -1,
    "last": -1,
    "final": -1,
}
COLOURS = words_of("red orange yellow green teal blue purple pink brown black white gray grey dark light")

# Words that give a functional test nothing to check. Size and style are the visual score's.
FILLERS = words_of(
    """now again still also then clearly correctly properly successfully prominently fully currently
    immediately automatically smoothly directly instead once first finally already visually just simply
    neatly initially briefly further too well respectively etc completely entirely"""
)
GENERIC = words_of(
    """main primary secondary large big small little short long brief full wide tall prominent bold simple
    detailed relevant corresponding appropriate related associated respective specific individual
    different separate various available clickable interactive visible new current same original own
    other additional general key basic standard complete entire whole dedicated descriptive explanatory
    introductory supporting informational informative written textual page site website web top bottom
    upper lower left right center centre central middle side hand vertical horizontal round rounded
    circular square rectangular colored coloured colorful colourful styled style themed width size sized
    featured sample example placeholder dummy content section area item items entry entries list text
    information info detail details data user users selected chosen clicked expected usual typical empty
    blank single numbered bulleted ordered unordered linked nested sub collapsible expandable sortable
    searchable paginated scrollable sticky fixed embedded inline responsive overview summary preview
    action cta navigation nav link links button buttons heading title label form input control controls
    card cards image images icon icons grid layout format formatted view option options type types kind
    kinds thing things topic topics display displayed showing shown like including entering enter
    choosing selecting viewing navigating accessing access allowing letting lets provided given existing
    remaining following matching default numeric numerical plain solid outlined outline subtle thin
    highlighted syntax monospace monospaced latest recent popular multi several multiple article
    articles post posts chapter documentation guide way ways reader readers visitor visitors body
    instructions introduction explanation guidance how correct proper some many about more whether also
    allows explains describes shows provides includes contains styles entered typed opened expanded
    dropdown modal background foreground static dynamic decorative accompanying plus corner line lines
    ready"""
)
# By the word and not by its stem: "ordered" and "supporting" say nothing, but "orders" and "support" do.
GENERIC |= {f"{each}s" for each in GENERIC}
# A sentence with one of these makes a claim that no check covers, so it is left unread.
BEYOND_RULES = re.compile(
    r"\b(?:than|nothing|none|fails? to|hardly|barely|may|might|unless|if|whether|either|neither|nor|except"
    r"|until|whenever|identical|consistent\w*|aligned"
    r"|animat\w+|transition(?:ing|s? effect)|font|italic\w*|underlined|uppercase|overlap\w*|rotat\w+"
    r"|fad(?:e|es|ed|ing)"
    r"|zoom\w*|enlarg\w+|(?:is|are|becomes?|gets?) (?:larger|smaller|wider|narrower|bigger|darker|lighter)"
    r"|(?:newest|oldest|latest) first|resiz\w+|shrinks?|playing|plays|sound"
    r"|audio|downloaded|clipboard|new (?:browser )?(?:tab|window)|seconds?(?! \w)|sum of|twice"
    r"|doubles?|halved"
    r"|increases?d?|decreases?d?|increments?|chronological\w*|drag\w*|swip\w+|broken|same as|evenly|cursor)\b"
)

# What a thing can be, by the words for it.
STATES = {
    "shown": "visible, displayed, shown, present, available, rendered, loaded, listed, presented, provided,"
    " included, seen, there, featured, offered, readable, accessible, clickable, populated, given, found,"
    " located, placed, positioned, arranged, organized, organised, grouped, embedded, reached,"
    " restored, added,"
    " described, explained, mentioned, covered, documented, introduced, outlined, detailed,"
    " divided, centered,"
    " demonstrated, showcased, summarized, summarised, discussed, reachable, contained, supplied, specified,"
    " centred, overlaid, printed, stated, intact, indicated, illustrated, accompanied, followed, split",
    "active": "active, highlighted, selected, current, marked, emphasized, emphasised,"
    " underscored, activated",
    "open": "open, opened, expanded, revealed, unfolded",
    "hidden": "hidden, closed, collapsed, gone, dismissed, removed, absent, invisible, deleted, missing",
    "checked": "checked, ticked",
    "unchecked": "unchecked, unticked, deselected",
    "disabled": "disabled",
    "enabled": "enabled",
    "empty": "empty, cleared, blank, reset",
    "changed": "changed, updated, replaced, refreshed, different, switched",
    "filtered": "filtered, narrowed, reduced, limited",
    "sorted": "sorted, ordered, reordered, resorted",
    "in view": "#inview",
    "unmoved": "unmoved",
    "focused": "focused",
    "invalid": "invalid, flagged",
    "filled": "filled, prefilled",
}
STATE_OF = {word.strip(): state for state, words in STATES.items() for word in words.split(",")}
# Of those, the words that keep that meaning in front of a noun.
ATTRIBUTIVE = words_of("active highlighted checked unchecked disabled")
