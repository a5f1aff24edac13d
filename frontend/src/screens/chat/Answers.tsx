import { Pencil } from "lucide-react";
import { useState } from "react";
import type { RuleScope } from "../../api/types";
import { Button, IconButton } from "../../components/Button";
import { Select } from "../../components/Select";
import { visible } from "../../format";
import type { Decision } from "./Request";

interface Props {
  /** What "always" would grant. Some requests can only be allowed once. */
  rule: string | undefined;
  decide: (decision: Decision) => void;
}

/** The ways to answer a request for permission. */
export function Answers({ rule, decide }: Props) {
  const [reason, setReason] = useState("");
  return (
    <div className="flex shrink-0 flex-col gap-2">
      <form
        className="flex items-center gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          decide({ kind: "reject_once", reason: reason.trim() });
        }}
      >
        <Button look="primary" onClick={() => decide({ kind: "allow_once" })}>
          Allow once
        </Button>
        <Button type="submit">Deny</Button>
        <input
          aria-label="Reason for denying"
          placeholder="Tell the agent why not (optional)"
          className="field h-7! min-w-0 flex-1"
          value={reason}
          onChange={({ target }) => setReason(target.value)}
        />
      </form>
      {rule && <Always offered={rule} decide={decide} />}
    </div>
  );
}

function Always({ offered, decide }: { offered: string; decide: Props["decide"] }) {
  const [edited, setEdited] = useState<string>();
  const [scope, setScope] = useState<RuleScope>("session");
  const rule = (edited ?? offered).trim();
  return (
    <div className="flex items-center gap-2">
      <Button
        className="h-auto! min-h-7 min-w-0"
        disabled={!rule}
        onClick={() => decide({ kind: "allow_always", rule, scope })}
      >
        Allow always
        {edited === undefined && (
          <code className="max-h-16 overflow-y-auto py-1 text-left text-xs font-normal whitespace-pre-wrap wrap-anywhere">
            {visible(offered)}
          </code>
        )}
      </Button>
      {edited === undefined ? (
        <IconButton label="Edit the rule" onClick={() => setEdited(offered)}>
          <Pencil />
        </IconButton>
      ) : (
        <input
          autoFocus
          aria-label="Rule"
          spellCheck={false}
          className="field h-7! min-w-0 flex-1 font-mono text-xs"
          value={edited}
          onChange={({ target }) => setEdited(target.value)}
        />
      )}
      <Select
        aria-label="Where the rule holds"
        className="shrink-0"
        value={scope}
        onChange={(scope) => setScope(scope === "project" ? "project" : "session")}
      >
        <option value="session">in this session</option>
        <option value="project">in this project</option>
      </Select>
    </div>
  );
}
