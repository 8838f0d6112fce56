export const links = [
[% for each in routes %]
  { to: "[[ each.path ]]", label: "[[ each.label ]]" },
[% endfor %]
];

export const shortcuts = [[ words.menu | js ]];

export const items = [
[% for item in items %]
  {
    name: "[[ item.name ]]",
    summary: "[[ item.summary ]]",
    tags: [[ item.tags | js ]],
    status: { label: "[[ item.status ]]", tone: "[[ item.tone ]]" },
    amount: [[ item.amount ]],
    price: [[ item.price ]],
  },
[% endfor %]
] as const;
[% for section, name, first, second in [
  ("stats", "stats", "label", "value"), ("tabs", "panels", "label", "text"), ("faq", "questions", "question", "answer")
] if section in sections %]

export const [[ name ]] = [
[% for row in words[name] %]
  { [[ first ]]: "[[ row[0] ]]", [[ second ]]: "[[ row[1] ]]" },
[% endfor %]
];
[% endfor %]
