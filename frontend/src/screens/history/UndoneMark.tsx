/** Marks a message that the user took back. */
export function UndoneMark() {
  return (
    <span
      title="This was taken back in the agent"
      className="mr-1.5 rounded bg-warn/15 px-1.5 text-xs font-medium text-warn"
    >
      Undone
    </span>
  );
}
