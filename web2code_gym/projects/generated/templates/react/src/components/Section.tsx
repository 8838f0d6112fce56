import type { PropsWithChildren } from "react";

export default function Section({ title, children }: PropsWithChildren<{ title: string }>) {
  return (
    <section className="space-y-[[ pick(3, 4, 5) ]]">
      <h2 className="font-heading text-title font-[[ pick("semibold", "bold") ]]">{title}</h2>
      {children}
    </section>
  );
}
