/** Gives the focus to the view's list if nothing has it, as when what had it has left the page. */
export function recoverFocus(): void {
  if (document.activeElement !== document.body) return;
  document.querySelector<HTMLElement>("main :is([role=tree], [role=listbox])")?.focus();
}
