// Shows the list of films, or the film that the address names: #film=ID, with &token=TOKEN for a link.

import { explain, fill, find } from "./dom.js";
import { closeEditor, openEditor } from "./editor.js";
import { showFilms } from "./films.js";

async function route() {
  const place = new URLSearchParams(location.hash.slice(1));
  const id = place.get("film");
  find("#toast").hidden = true;
  find("#films").hidden = Boolean(id);
  closeEditor();
  await (id ? openEditor(id, place.get("token")) : showFilms());
}

// Whatever fails and isn't handled on the spot stays on the screen until it is dismissed.
addEventListener("unhandledrejection", (event) => {
  fill("#toast span", explain(event.reason));
  find("#toast").hidden = false;
});
find("#toast button").onclick = () => (find("#toast").hidden = true);
addEventListener("hashchange", route);
route();
