// Shows the list of films, or what the address names: #film=ID, with &token=TOKEN for a link, or #before=ID&after=ID.

import { closeComparison, openComparison } from "./comparison.js";
import { explain, fill, find } from "./dom.js";
import { closeEditor, openEditor } from "./editor.js";
import { showFilms } from "./films.js";

async function route() {
  const place = new URLSearchParams(location.hash.slice(1));
  const [id, before, after] = ["film", "before", "after"].map((name) => place.get(name));
  find("#toast").hidden = true;
  find("#films").hidden = Boolean(id || (before && after));
  closeEditor();
  closeComparison();
  if (id) await openEditor(id, place.get("token"));
  else await (before && after ? openComparison(before, after) : showFilms());
}

// Whatever fails and isn't handled on the spot stays on the screen until it is dismissed.
addEventListener("unhandledrejection", (event) => {
  fill("#toast span", explain(event.reason));
  find("#toast").hidden = false;
});
find("#toast button").onclick = () => (find("#toast").hidden = true);
addEventListener("hashchange", route);
route();
