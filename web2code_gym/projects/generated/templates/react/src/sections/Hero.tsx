[% set wide = pick("md", "lg") %]
import { useState } from "react";
import { Link } from "react-router";
import art from "../assets/art.svg";
import Button from "../components/Button";
import Dialog from "../components/Dialog";

export default function Hero() {
  const [open, setOpen] = useState(false);

  return (
    <section className="relative rounded-card bg-brand-soft p-[[ pick(5, 6) ]] [[ wide ]]:p-[[ pick(8, 10, 12) ]] [[ wide ]]:pr-80">
      <img src={art} alt="" className="absolute right-[[ pick(6, 8, 10) ]] bottom-0 hidden w-[[ pick(60, 64, 68) ]] [[ wide ]]:block" />
      <h1 className="font-heading text-3xl leading-tight font-bold [[ wide ]]:text-display">
        [[ words.headline ]]
      </h1>
      <p className="mt-[[ pick(2, 3, 4) ]] text-lg text-muted">[[ words.lead ]]</p>
      <div className="mt-[[ pick(5, 6, 7) ]] flex flex-wrap items-center gap-[[ pick(4, 5, 6) ]]">
        <Button onClick={() => setOpen(true)}>[[ words.action ]]</Button>
        <Link to="[[ routes[1].path ]]" className="text-brand hover:underline">[[ words.more ]] [[ routes[1].label | lower ]]</Link>
      </div>
      {open && (
        <Dialog title="[[ words.action ]]" onClose={() => setOpen(false)}>
          [[ words.offer ]]
        </Dialog>
      )}
    </section>
  );
}
