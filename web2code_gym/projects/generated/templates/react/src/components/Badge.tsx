const tones = {
  neutral: "bg-brand-soft text-brand",
  good: "bg-good-soft text-good",
  warn: "bg-warn-soft text-warn",
};

export default function Badge({ label, tone = "neutral" }: { label: string; tone?: keyof typeof tones }) {
  return <span className={`rounded-[[ pick("full", "control") ]] px-[[ pick(2, 2.5, 3) ]] py-[[ pick(0.5, 1) ]] text-xs whitespace-nowrap ${tones[tone]}`}>{label}</span>;
}
