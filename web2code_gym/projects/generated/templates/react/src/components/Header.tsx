[% set wide = pick("sm", "md", "lg") %]
import { useState } from "react";
import { Link, NavLink } from "react-router";
import logo from "../assets/logo.svg";
import { links, shortcuts } from "../data";
import Button from "./Button";

const navLink = ({ isActive }: { isActive: boolean }) =>
  `rounded-control px-[[ pick(2.5, 3, 4) ]] py-2 text-sm ${isActive ? "bg-brand-soft text-brand" : "text-muted hover:text-ink"}`;

export default function Header() {
  const [navOpen, setNavOpen] = useState(false);
  const [menuOpen, setMenuOpen] = useState(false);

  return (
    <header className="sticky top-0 z-[[ pick(10, 20, 30) ]] border-b border-line bg-surface">
      <div className="mx-auto flex max-w-page flex-wrap items-center gap-[[ pick(2, 2.5, 3) ]] px-4 py-[[ pick(2.5, 3, 4) ]]">
        <Link to="/" className="mr-auto flex items-center gap-2 font-heading text-lg font-bold">
          <img src={logo} alt="" className="size-[[ pick(6, 7, 8) ]]" />
          [[ words.brand ]]
        </Link>
        <nav className={`max-[[ wide ]]:order-last max-[[ wide ]]:w-full [[ wide ]]:flex ${navOpen ? "grid" : "hidden"}`}>
          {links.map(({ to, label }) => (
            <NavLink key={to} to={to} className={navLink} onClick={() => setNavOpen(false)}>
              {label}
            </NavLink>
          ))}
        </nav>
        <div className="relative">
          <Button variant="outline" size="small" aria-expanded={menuOpen} onClick={() => setMenuOpen(!menuOpen)}>
            [[ words.account ]]
          </Button>
          {menuOpen && (
            <div className="absolute top-full right-0 mt-2 grid w-[[ pick(44, 48, 52) ]] rounded-card bg-surface p-2 text-sm shadow-popup">
              {shortcuts.map((label) => (
                <button key={label} className="p-2 text-left hover:text-brand" onClick={() => setMenuOpen(false)}>
                  {label}
                </button>
              ))}
            </div>
          )}
        </div>
        <div className="[[ wide ]]:hidden">
          <Button variant="outline" size="small" aria-label="Toggle navigation" onClick={() => setNavOpen(!navOpen)}>
            ≡
          </Button>
        </div>
      </div>
    </header>
  );
}
