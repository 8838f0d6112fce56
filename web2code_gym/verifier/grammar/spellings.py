"""The many ways to say one thing, as patterns for a sentence whose names have been set aside."""

from web2code_gym.verifier.grammar.lexicon import SPOTS

_SPOT = f"(?:{'|'.join(sorted(SPOTS))})"
_OF_PAGE = r"(?: of the (?:\w+ )?(?:page|screen|window|viewport|site|homepage))"
_RELATIVE = r"(?:that|which) (?:also |now |each )?"
# Each is replaced in turn, so that the grammar needs to know only one way to say it.
SPELLINGS = {
    r"\bdrop[ -]down": "dropdown",
    r"\bpop[ -]up": "popup",
    r"\bcheck[ -]box": "checkbox",
    r"\bsub-(?=\w)": "sub",
    r"\boff-canvas": "offcanvas",
    r"\bpre-(?=\w)": "pre",
    r"\bcalls?[ -]to[ -]action": "cta",
    r"\btable[ -]of[ -]contents": "toc",
    r"\bhomepage\b|\b(?:main|front|start|initial) (?:landing )?page\b(?! (?:head"
    r"|title|content))": "home page",
    r"\b(sign|log|logged|signed|opt|built|check)[ ](in|up|out)\b(?! (?:the|a)\b)": r"\1-\2",
    r"\badd to (cart|basket|bag)": r"add-to-\1",
    r"\b(back|scroll) to top\b": r"\1-to-top",
    r"\bget in touch": "contact",
    r"\bstep by step|step-by-step": "",
    r"\b(terms|date|table|point|code|proof) of (service|use|birth|contact|conduct)": r"\1-\2",
    r"\b(the|an?) about (page|section|link|tab|us|me|menu|content|heading)": r"\1 about- \2",
    r"\bnot found\b": "not-found",
    r"\b(does|do|is|are|has)n['’]t\b": r"\1 not",
    r"\b(?:cannot|can['’]t) be\b": "is not",
    r"\b(?:no longer|never)\b": "not",
    r"\blacks\b": "does not show",
    r"\b(?:should|must|will|can) (not )?(?:now |still )?be\b": r"is \1",
    r"\b(?:has|have) (not )?been\b": r"is \1",
    r"\b(?:has|have) (?=(?:loaded|opened|closed|changed|disappeared|scrolled|navigated|returned)\b)": "is ",
    r"\band/or\b": "or",
    r"\b(is|are) (?:accompanied|followed|preceded|illustrated|paired) (?:by|with)\b": r"\1 shown with",
    r"\bonly (shows?|displays?|lists?|contains?|includes?)\b": r"\1 only",
    r"\b(?:users?|one|you|visitors?) can see\b": "the page shows",
    r"\b(links?|buttons?) back\b": r"\1",
    r"\b(?:appears?|is shown|is displayed|is) (?:in|with) (?:the|an?|its) (?:highlight\w*|active|accent"
    r"|selected|different) (?:colou?r|state|style|styling)": "is highlighted",
    r"\b(?:appears?|looks?) (?:as )?(?=active|highlighted|selected|expanded|disabled)": "is ",
    r"\b(?:is|are) priced at\b|(?<=[a-z]) costs(?= [^a-z])": " shows",
    r"(?<=[^a-z]) (?:per|a) (?:month|year|user)\b": "",
    r"\bas before\b": "",
    r"\breplaces\b": "is shown instead of",
    r"\bcomes? (?:back )?into view": "is in view",
    r"\b(?:goes|go) away\b": "disappears",
    r"\bending (?:in|with)\b": "with",
    r"\b(?:that|which) says(?= [^a-z])": "reading",
    r"\bfurther reading": "resources",
    r"\b(?:website|site|shop|store|company|blog)['’]s (name|title|logo)|\b(?:website|company|store|shop"
    r"|blog) (name|title)(?= (?:in"
    r"|at) the (?:nav|top|header))": r"site \1\2",
    r"\b(?:per|on each) page\b": "",
    r",? (?:returning|taking|bringing|leaving) the user (?:back )?(?:to|on)\b": "; the page returns to",
    r", where\b(?= .* (?:is|are)\b)": ";",
    r"\b(form\b.*?),? (?:asking|prompting) for\b": r"\1 with fields for",
    r"\b(form\b.*?) (?:asks|prompts) for\b": r"\1 has fields for",
    r"\b(message|confirmation|notice|note|warning|statement|information|explanation"
    r"|indication) that(?= (?:the|an?|no|it|this|there|all)\b| [^a-z])": r"\1 saying",
    r"^this is\b": "the page is",
    r"\b(?:does not navigate away|(?:stays|remains) (?:on the same page|unchanged|the same))\b": "is unmoved",
    r"\bpage is (?:titled|headed|entitled)\b": "page shows the heading",
    r"([^a-z ]) as (?:its|the) ((?:[a-z]+ )?(?:heading|title|headline))": r"the \2 \1",
    r"([^a-z ]) (is (?:shown|displayed)|appears) as (?:its|the) ((?:[a-z]+ )?(?:heading"
    r"|title|headline))": r"the \3 \1 \2",
    r"\b(?:(log)g|(sign))ing (in|up|out)\b": r"\1\2-\3",
    r"\b(left|right)-hand\b": r"\1",
    r"\bas (?:clickable )?links\b": "with links",
    r"\b(?:in|into|across) \w+ columns of\b": "side by side with",
    r"\bpricing tables\b": "pricing plans",
    r"\bpricing table\b(?! with columns)": "pricing list",
    r"\bfigures\b(?= (?:for|such|like))|(?<=key )figures\b": "numbers",
    r"\b(?:down )?to (?:just |only )?(the |those )?(\w+) whose \w+ (?:is|are"
    r"|contains?)\b": r"to only \2 with",
    r"\bwhose (\w+) (?:is|are|reads?|contains?)\b": r"with the \1",
    r" (?:under|below|beneath|on|in|for|beside|above|next to) each(?: one)?(?= *(?:$|,|and\b))": "",
    r"\b(in (?:an?|the) (?:\w+ )?)text (?:box|area)(?= *$)(?<!the text box)(?<!the text area)": r"\1panel",
    r"\b(code|product|directory|file|job|event|blog|post) listing\b": r"\1 list",
    r"\bover the (?:\w+ )?(?:dashboard|page|content|homepage)\b": "",
    r"\blaid out\b": "arranged",
    r"\bfilled (?:in|out)\b": "filled",
    r"\bsnippets? of code\b|\bblocks? of (?:\w+ )?code\b": "code",
    r",? (?:and so on|and more|among others|and others|as expected|by default|once more|at once"
    r"|as well(?! as)|in turn|in total|in full|as usual|in place(?! of))\b": "",
}
# Phrases that act as one word: @ marks what joins two things, and # what is said of one. The first to match
# counts. None stands for a word that is taken from the phrase itself, and \u0000 for any name.
MARKERS = {
    r"(?:(?:is|are) )?(?:scrolled |brought )?(?:in|into|within) (?:view|the (?:viewport"
    r"|visible area))\b": None,
    r"side[ -]by[ -]side|next to each other|(?:in|as) (?:an? )?(?:single |horizontal |responsive "
    r"|\w+-column )?"
    r"(?:grid|row)(?: layout| format| view)?(?! (?:of|for|with)\b)|in (?:\w+ )?(?:rows"
    r"|columns)(?! (?:of|for)\b)": "#abreast",
    r"(?:in|as) (?:an? )?(?:vertical |bulleted |numbered )?(?:list|card)s?(?: layout| format| form"
    r"| view)?(?= *(?:$|,|with\b))"
    r"|vertically|horizontally|one (?:below|under|after) (?:the other|another)": "",
    r"in (?:ascending|alphabetical|increasing)(?: alphabetical| numerical)? order|alphabetically|ascending"
    r"|from (?:low|lowest|a) to (?:high|highest|z)": "#ascending",
    r"in (?:descending|reverse|decreasing)(?: alphabetical| numerical)? order|descending"
    r"|from (?:high|highest|z) to (?:low|lowest|a)": "#descending",
    rf"(?:on|at|in|to|near|along|across|towards?|down) the (?:very |far )?(?P<spot>{_SPOT}(?:[ -]{_SPOT})?)"
    rf"(?:[ -]hand)?(?: (?:side|corner|edge|part|half))?(?:{_OF_PAGE}|(?= *(?:$|[,;@#)]|of\b|(?:and"
    rf"|with|is|are|in"
    r"|to|that|which|\w+ing|\w+s)\b)))": None,
    r"(?:on|in|across|throughout|within|from|further down|lower on|down) (?:the|this) (?:same |current )?"
    r"(?:page|screen)(?= *(?:$|[,;)]|(?:and|with|is|are|that|which|\w+ing)\b))": "",
    r"(?:below|beneath|underneath|under|above|beside|next to|alongside|inside|in|on|over|behind) (?:it|them)"
    r"|(?:below|beneath|underneath|above|alongside|further down|inside)(?= *(?:$|[,;)]|(?:and"
    r"|with|is|are)\b))": "",
    r"at least|no fewer than|a minimum of": "#least",
    r"more than one|one or more": "several",
    r"more than|over(?= \d)": "#over",
    r"exactly|a total of": "",
    r"(?:all|each|every one|any|one|some) of(?= (?:the|its|these|which|them)\b)": None,
    r"along with|together with|as well as|followed by|accompanied by|in addition to"
    r"|plus(?= (?:an?|the)\b)|then": "and",
    r"instead of|rather than|in place of|but not|but no|and no|and not|with no|without|replacing": "@without",
    rf"(?:{_RELATIVE}(?:is |are )?)?(?:(?:sub|en)?titled|named|called|labell?ed|captioned|headed"
    rf"|headlined)(?: as)?"
    rf"|reading|{_RELATIVE}reads?|(?:with|containing|showing) (?:the )?(?:text|label"
    rf"|words?|placeholder(?: text)?)"
    r"(?= \u0000)": "@named",
    rf"(?:{_RELATIVE}(?:says?|states?|explains?|describes?|indicates?|confirms?|asks?|tells?|informs?|invites?"
    r"|lets?|allows?|covers?|discuss(?:es)?|introduces?|mentions?|leads?|links?|points?|match(?:es)?|"
    r"(?!is\b|has\b|shows|displays|contains|includes|lists|features|offers|holds|presents|provides|appears"
    r"|opens)[a-z]+s)"
    r"|saying|stating|explaining|describing|indicating|confirming|asking|telling|informing|inviting|letting"
    r"|allowing|prompting|covering|discussing|introducing|mentioning|outlining|detailing"
    r"|summari[sz]ing|welcoming"
    r"|thanking|encouraging|promoting|announcing|demonstrating|illustrating|comparing|noting|warning(?= that)"
    r"|requesting|instructing|documenting|depicting|representing|reflecting|(?<!the )(?<!lists )(?<!shows )"
    r"(?<!displays )(?<!of )matching|highlighting"
    r"|where|who|on how|about how|for how|about what|about why|on what)": "@saying",
    rf"(?:{_RELATIVE}(?:is |are )?)?(?:related|relating|relevant|dedicated|devoted|pertaining|specific"
    rf"|corresponding"
    r"|belonging|leading|linking|pointing) to|associated with|focus(?:ed|ing) on|regarding"
    r"|concerning|about(?!-)"
    r"|on the (?:topic|subject) of|for|by|to": "@about",
    rf"{_RELATIVE}(?:shows?|displays?|contains?|includes?|lists?|has|have|features?|offers?|holds?|presents?"
    r"|provides?)|with|including|containing|showing|displaying|(?<!the )(?<!a )listing(?= (?!page|of|with"
    r"|is|shows))|featuring|having"
    r"|offering|holding|presenting|providing|revealing|showcasing|such as|like|for example"
    r"|for instance|e\.g\.?"
    r"|i\.e\.?|namely|consisting of|made up of|composed of|comprising|ranging from|starting with"
    r"|beginning with": "@with",
    r"below|beneath|underneath|under|after|following(?= the\b)": "@below",
    r"above|before|on top of|over|preceding": "@above",
    r"next to|beside|alongside|near|adjacent to|opposite|around|behind|between|against": "@beside",
    r"in|on|within|inside(?: of)?|at|across|from|into|among|throughout|via|through": "@in",
    r"of": "@of",
}
