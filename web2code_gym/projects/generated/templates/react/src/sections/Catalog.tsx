import { useState } from "react";
import Badge from "../components/Badge";
import Card from "../components/Card";
import Section from "../components/Section";
import { items } from "../data";

export default function Catalog() {
  const [query, setQuery] = useState("");
  const shown = items.filter((item) => item.name.toLowerCase().includes(query.toLowerCase()));

  return (
    <Section title="[[ words.catalog[1] ]]">
      <input
        placeholder="[[ words.search ]]"
        className="w-full rounded-control border border-line bg-surface px-3 py-2 sm:w-[[ pick(64, 72, 80) ]]"
        value={query}
        onChange={(event) => setQuery(event.target.value)}
      />
      <div className="grid grid-cols-1 gap-gutter sm:grid-cols-2[[ ' lg:grid-cols-%d' % columns if columns > 2 else '' ]]">
        {shown.map((item) => (
          <Card key={item.name}>
            <div className="flex justify-between gap-2 font-semibold">
              <h3>{item.name}</h3>
              <span className="text-brand">[[ words.currency ]]{item.price}</span>
            </div>
            <p className="mt-1 truncate text-sm text-muted">{item.summary}</p>
            <div className="mt-[[ pick(2, 3, 4) ]] flex flex-wrap gap-[[ pick(1, 1.5, 2) ]]">
              {item.tags.map((tag) => <Badge key={tag} label={tag} />)}
            </div>
          </Card>
        ))}
      </div>
      {shown.length === 0 && <p className="text-muted">[[ words.empty ]]</p>}
    </Section>
  );
}
