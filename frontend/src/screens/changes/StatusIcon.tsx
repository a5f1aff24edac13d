import { SquareDot, SquareMinus, SquarePlus } from "lucide-react";

export function StatusIcon({ status }: { status: string }) {
  if (status === "added") return <SquarePlus role="img" aria-label="Added" className="text-good" />;
  if (status === "deleted") return <SquareMinus role="img" aria-label="Deleted" className="text-bad" />;
  return <SquareDot role="img" aria-label="Modified" className="text-warn" />;
}
