/**
 * Makes a double click on a button count as one click. The second would do the work again, or land on
 * whatever has taken the button's place: the next row's Archive, or the next request's Allow.
 * A button that is meant to be clicked in quick succession has the attribute data-repeats.
 */
export function ignoreSecondClick(event: MouseEvent) {
  if (event.detail < 2 || !(event.target instanceof Element)) return;
  if (!event.target.closest("button:not([data-repeats]), label")) return;
  event.preventDefault();
  event.stopPropagation();
}
