// Keeps a click in the sidebar, a shortcut, Cancel or closing the window from throwing a form's edits away.

import { useEffect, useLayoutEffect } from "react";
import { create } from "zustand";
import { call } from "../api/bridge";
import { useLatest } from "../components/fields";

interface Form {
  /** It may be asked at any time, so that it can look at fields that React does not hold. */
  isEdited: () => boolean;
  /** A form that saves by itself does so before it is left. It rejects if that fails. */
  save?: () => Promise<unknown>;
}

const forms = new Set<{ current: Form }>();

/** While the user is being asked, it has what a yes would do. */
export const useLeaving = create<{ go?: () => void }>(() => ({}));

const editedForms = () => [...forms].map(({ current }) => current).filter((form) => form.isEdited());

let reported: boolean | undefined;
let reporting: Promise<unknown> = Promise.resolve();

/** Tells Go, which asks before the window closes. One call follows another, so that they arrive in order. */
function report() {
  const edited = editedForms().length > 0;
  if (edited === reported) return;
  reported = edited;
  const send = () => call("setEdited", edited);
  reporting = reporting.then(send, send);
}

/** Makes leave() ask first, while the form is on screen and has edits. */
export function useUnsaved(form: Form) {
  const latest = useLatest(form);
  useLayoutEffect(() => {
    forms.add(latest);
    return () => {
      forms.delete(latest);
      report();
    };
  }, [latest]);
  useEffect(report);
}

/** Leaves a screen or a form, once its edits are saved or the user has agreed to lose them. */
export function leave(go: () => void) {
  const saves = editedForms().map(({ save }) => save?.());
  const ask = () => useLeaving.setState({ go });
  if (saves.length === 0) go();
  else if (saves.every((saving) => saving !== undefined)) Promise.all(saves).then(go, ask);
  else ask();
}

/** Keeps Go told of edits for as long as the window shows. */
export function useEditReports() {
  useEffect(() => {
    report(); // Go may remember a form from before the page was reloaded.
    document.addEventListener("input", report);
    return () => document.removeEventListener("input", report);
  }, []);
}
