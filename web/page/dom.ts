export function element<E extends HTMLElement = HTMLElement>(id: string): E {
  return document.getElementById(id) as E;
}

/** Sets a section's line of status. Like all that the page shows, it is text and never markup. */
export function report(id: string, text: string, isError = false): void {
  element(id).textContent = text;
  element(id).classList.toggle("error", isError);
}
