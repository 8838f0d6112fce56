import type { ComponentProps } from "react";

const variants = {
  primary: "border-transparent bg-brand text-surface hover:bg-brand-hover",
  outline: "border-line bg-surface hover:border-brand",
};
const sizes = { small: "px-[[ pick(2.5, 3, 3.5) ]] py-1.5 text-sm", medium: "px-[[ pick(4, 5, 6) ]] py-[[ pick(2, 2.5, 3) ]]" };

type Props = ComponentProps<"button"> & { variant?: keyof typeof variants; size?: keyof typeof sizes };

export default function Button({ variant = "primary", size = "medium", ...props }: Props) {
  return <button className={`rounded-control border font-[[ pick("medium", "semibold") ]] ${variants[variant]} ${sizes[size]}`} {...props} />;
}
