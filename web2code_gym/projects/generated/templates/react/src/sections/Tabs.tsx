import { useState } from "react";
import Section from "../components/Section";
import { panels } from "../data";

export default function Tabs() {
  const [active, setActive] = useState(0);

  return (
    <Section title="[[ words.tabs ]]">
      <div role="tablist" className="flex gap-[[ pick(4, 6, 8) ]] border-b border-line">
        {panels.map(({ label }, index) => (
          <button
            key={label}
            role="tab"
            aria-selected={index === active}
            className="border-b-2 border-transparent pb-[[ pick(1.5, 2, 3) ]] aria-selected:border-brand aria-selected:text-brand"
            onClick={() => setActive(index)}
          >
            {label}
          </button>
        ))}
      </div>
      <p className="text-muted">{panels[active].text}</p>
    </Section>
  );
}
