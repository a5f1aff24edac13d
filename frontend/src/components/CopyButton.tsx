import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { call } from "../api/bridge";
import { IconButton } from "./Button";

export function CopyButton({ text, label = "Copy" }: { text: string | (() => Promise<string>); label?: string }) {
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    const content = typeof text === "string" ? text : await text();
    await call("copy", content);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return (
    <IconButton label={copied ? "Copied" : label} onClick={() => void copy()}>
      {copied ? <Check className="text-good" /> : <Copy />}
    </IconButton>
  );
}
