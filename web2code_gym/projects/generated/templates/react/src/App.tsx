import { Route, Routes } from "react-router";
import Header from "./components/Header";
[% for each in routes | sort(attribute="label") %]
import [[ each.label ]] from "./pages/[[ each.label ]]";
[% endfor %]

export default function App() {
  return (
    <div className="flex min-h-screen flex-col">
      <Header />
      <main className="mx-auto w-full max-w-page flex-1 space-y-[[ pick(7, 8, 9, 10) ]] px-4 py-[[ pick(6, 7, 8) ]]">
        <Routes>
[% for each in routes %]
          <Route path="[[ each.path ]]" element={<[[ each.label ]] />} />
[% endfor %]
        </Routes>
      </main>
      <footer className="border-t border-line p-[[ pick(4, 5, 6) ]] text-center text-sm text-muted">© [[ words.brand ]]</footer>
    </div>
  );
}
