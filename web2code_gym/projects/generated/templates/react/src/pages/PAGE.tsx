[% for name in route.sections | map("component") | sort %]
import [[ name ]] from "../sections/[[ name ]]";
[% endfor %]

export default function [[ route.label ]]() {
  return (
    <>
[% if route.path != "/" %]
      <h1 className="font-heading text-3xl font-bold">[[ route.label ]]</h1>
[% endif %]
[% for section in route.sections %]
      <[[ section | component ]] />
[% endfor %]
    </>
  );
}
