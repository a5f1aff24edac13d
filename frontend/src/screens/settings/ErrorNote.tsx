import { messageOf } from "../../api/bridge";

/** Says why an action failed, if it did. */
export function ErrorNote({ error }: { error: Error | null }) {
  if (!error) return null;
  return (
    <p role="alert" className="text-bad wrap-anywhere">
      {messageOf(error)}
    </p>
  );
}
