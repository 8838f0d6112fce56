import Card from "../components/Card";
import { stats } from "../data";

export default function Stats() {
  return (
    <section className="grid grid-cols-[[ 2 if words.stats | length == 4 else 1 ]] gap-gutter [[ pick("sm", "md") ]]:grid-cols-[[ words.stats | length ]]">
      {stats.map(({ label, value }) => (
        <Card key={label}>
          <p className="text-sm text-muted[[ pick('', ' uppercase') ]]">{label}</p>
          <p className="font-heading text-[[ pick(2, 3, 4) ]]xl font-bold text-brand">{value}</p>
        </Card>
      ))}
    </section>
  );
}
