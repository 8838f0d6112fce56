import { useState } from "react";
import Button from "../components/Button";
import Card from "../components/Card";
import Section from "../components/Section";

const UNIT_PRICE = [[ pick(9, 12, 14, 18, 25, 32) ]];

export default function Estimate() {
  const [count, setCount] = useState([[ pick(2, 3, 4, 5) ]]);
  const step = (by: number) => setCount(Math.max(1, count + by));

  return (
    <Section title="[[ words.counter[0] ]]">
      <Card>
        <div className="flex items-center gap-[[ pick(2, 3, 4) ]]">
          <span className="mr-auto">[[ words.counter[1] ]]</span>
          <Button variant="outline" size="small" aria-label="Remove one" onClick={() => step(-1)}>−</Button>
          <output>{count}</output>
          <Button variant="outline" size="small" aria-label="Add one" onClick={() => step(1)}>+</Button>
        </div>
        <p className="mt-[[ pick(2, 3, 4) ]] text-right text-[[ pick("lg", "xl") ]] font-bold">[[ words.total ]]: [[ words.currency ]]{count * UNIT_PRICE}</p>
      </Card>
    </Section>
  );
}
