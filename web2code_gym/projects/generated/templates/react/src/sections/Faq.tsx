import { useState } from "react";
import Card from "../components/Card";
import Section from "../components/Section";
import { questions } from "../data";

export default function Faq() {
  const [open, setOpen] = useState<number | null>(null);

  return (
    <Section title="[[ words.faq ]]">
      <Card flush>
        {questions.map(({ question, answer }, index) => (
          <div key={question} className="border-line px-card py-[[ pick(2.5, 3, 3.5) ]] not-first:border-t">
            <button
              aria-expanded={open === index}
              className="flex w-full justify-between font-semibold after:content-['+'] aria-expanded:after:rotate-45"
              onClick={() => setOpen(open === index ? null : index)}
            >
              {question}
            </button>
            {open === index && <p className="mt-[[ pick(1, 2, 3) ]] text-muted">{answer}</p>}
          </div>
        ))}
      </Card>
    </Section>
  );
}
