import { Pencil } from "lucide-react";
import { useState } from "react";
import type { RuleScope } from "../../api/types";
import { Button, IconButton } from "../../components/Button";
import { Select } from "../../components/Select";
import { visible } from "../../format";
import type { Decision } from "./Request";
import { KeyHint, useRequestKeys } from "./useRequestKeys";

interface Props {
  /** What "always" would grant. Some requests can only be allowed once. */
  rule: string | undefined;
  decide: (decision: Decision) => void;
}

/** The ways to answer a request for permission. Each has the same key in every request. */
export function Answers({ rule: offered, decide }: Props) {
  const [reason, setReason] = useState("");
  const [edited, setEdited] = useState<string>();
  const [scope, setScope] = useState<RuleScope>("session");
  const rule = (edited ?? offered ?? "").trim();
  const allow = () => decide({ kind: "allow_once" });
  const allowAlways = () => decide({ kind: "allow_always", rule, scope });
  const deny = () => decide({ kind: "reject_once", reason: reason.trim() });
  useRequestKeys([allow, rule ? allowAlways : undefined, deny]);
  return (
    <div className="flex shrink-0 flex-col gap-2">
      {offered && (
        <div className="flex items-center gap-2 text-xs text-muted">
          <span className="shrink-0">“Always” allows</span>
          <Rule offered={offered} edited={edited} onChange={setEdited} />
          <Select
            quiet
            aria-label="Where the rule applies"
            className="shrink-0"
            value={scope}
            onChange={(scope) => setScope(scope === "project" ? "project" : "session")}
          >
            <option value="session">in this session</option>
            <option value="project">in this project</option>
          </Select>
        </div>
      )}
      <form
        className="flex items-center gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          deny();
        }}
      >
        <Button look="primary" aria-keyshortcuts="Alt+1" onClick={allow}>
          Allow once <KeyHint digit={1} />
        </Button>
        {offered && (
          <Button aria-keyshortcuts="Alt+2" disabled={!rule} onClick={allowAlways}>
            Allow always <KeyHint digit={2} />
          </Button>
        )}
        <Button type="submit" aria-keyshortcuts="Alt+3">
          Deny <KeyHint digit={3} />
        </Button>
        <input
          aria-label="Reason for denying"
          placeholder="Say why not (optional)"
          className="field h-7! min-w-0 flex-1"
          value={reason}
          onChange={({ target }) => setReason(target.value)}
        />
      </form>
    </div>
  );
}

function Rule({ offered, edited, onChange }: { offered: string; edited?: string; onChange: (rule: string) => void }) {
  if (edited !== undefined) {
    return (
      <input
        autoFocus
        aria-label="Rule"
        spellCheck={false}
        className="field h-7! min-w-0 flex-1 font-mono text-ink"
        value={edited}
        onChange={({ target }) => onChange(target.value)}
      />
    );
  }
  return (
    <span className="flex min-w-0 items-center">
      <code className="max-h-14 overflow-y-auto whitespace-pre-wrap text-ink wrap-anywhere">{visible(offered)}</code>
      <IconButton label="Edit the rule" className="-mr-2 ml-0.5" onClick={() => onChange(offered)}>
        <Pencil className="size-3!" />
      </IconButton>
    </span>
  );
}
