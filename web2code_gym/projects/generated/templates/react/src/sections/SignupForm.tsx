import { type FormEvent, useState } from "react";
import Button from "../components/Button";
import Card from "../components/Card";
import Section from "../components/Section";

export default function SignupForm() {
  const [email, setEmail] = useState("");
  const [status, setStatus] = useState<"idle" | "invalid" | "sent">("idle");
  const border = status === "invalid" ? "border-bad" : "border-line";

  function submit(event: FormEvent) {
    event.preventDefault();
    setStatus(/^\S+@\S+\.\S+$/.test(email) ? "sent" : "invalid");
  }

  return (
    <Section title="[[ words.form[1] ]]">
      <Card>
[% set wide = pick("sm", "md") %]
        <form className="flex flex-col gap-[[ pick(2, 3, 4) ]] [[ wide ]]:flex-row [[ wide ]]:items-end" onSubmit={submit}>
          <label className="grid flex-1 gap-[[ pick(1, 1.5, 2) ]]">
            [[ words.email ]]
            <input
              className={`rounded-control border bg-page px-3 py-[[ pick(2, 2.5) ]] ${border}`}
              value={email}
              onChange={(event) => setEmail(event.target.value)}
            />
          </label>
          <Button type="submit">[[ words.submit ]]</Button>
        </form>
        {status === "invalid" && <p className="mt-3 text-sm text-bad">[[ words.invalid ]]</p>}
        {status === "sent" && <p className="mt-3 text-sm text-good">[[ words.thanks ]] {email}.</p>}
      </Card>
    </Section>
  );
}
