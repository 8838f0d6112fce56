import { useState } from "react";
import Badge from "../components/Badge";
import Card from "../components/Card";
import Section from "../components/Section";
import { items } from "../data";
import styles from "./PriceTable.module.css";

export default function PriceTable() {
  const [direction, setDirection] = useState(0);
  const rows = [...items].sort((a, b) => direction * (a.price - b.price));

  return (
    <Section title="[[ words.table[1] ]]">
      <Card flush>
        <div className="overflow-x-auto">
          <table className={styles.table}>
            <thead className="bg-brand-soft">
              <tr>
                <th>[[ words.item ]]</th>
                <th>Status</th>
                <th>[[ words.amount ]]</th>
                <th>
                  <button aria-label="Sort by [[ words.price | lower ]]" onClick={() => setDirection(direction === 1 ? -1 : 1)}>
                    [[ words.price ]] {direction === -1 ? "↓" : direction === 1 && "↑"}
                  </button>
                </th>
              </tr>
            </thead>
            <tbody>
              {rows.map((item) => (
                <tr key={item.name} className="border-t border-line hover:bg-page">
                  <td className="font-semibold">{item.name}</td>
                  <td><Badge label={item.status.label} tone={item.status.tone} /></td>
                  <td>{item.amount}</td>
                  <td>[[ words.currency ]]{item.price}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      </Card>
    </Section>
  );
}
