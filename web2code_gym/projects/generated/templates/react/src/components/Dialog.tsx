import type { PropsWithChildren } from "react";
import Button from "./Button";
import styles from "./Dialog.module.css";

export default function Dialog({ title, onClose, children }: PropsWithChildren<{ title: string; onClose(): void }>) {
  return (
    <div className={styles.backdrop}>
      <div role="dialog" aria-labelledby="dialog-title" className={styles.panel}>
        <h2 id="dialog-title" className="font-heading text-title font-bold">{title}</h2>
        <p className="mt-2 mb-[[ pick(4, 5, 6) ]] text-muted">{children}</p>
        <Button onClick={onClose}>[[ words.dismiss ]]</Button>
      </div>
    </div>
  );
}
