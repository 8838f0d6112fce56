import type { PropsWithChildren } from "react";

export default function Card({ flush = false, children }: PropsWithChildren<{ flush?: boolean }>) {
  return (
    <div className={`rounded-card border border-line bg-surface[[ pick("", " shadow-xs", " shadow-sm") ]] ${flush ? "overflow-hidden" : "p-card"}`}>
      {children}
    </div>
  );
}
