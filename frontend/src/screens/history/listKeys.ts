/** The list's keys work from the search field too, but not from another control. */
export function isForList(event: KeyboardEvent) {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- WebKit's Enter that ends a composition.
  if (event.isComposing || event.keyCode === 229) return false;
  return !!document.activeElement?.matches("body, [type=search], [data-results]");
}
