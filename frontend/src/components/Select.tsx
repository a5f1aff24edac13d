import { ChevronDown } from "lucide-react";
import type { ComponentProps } from "react";

type Props = Omit<ComponentProps<"select">, "onChange"> & {
  onChange: (value: string) => void;
  /** It is part of a sentence, and has no box. */
  quiet?: boolean;
};

/** A form's choice among its options. */
export function Select({ onChange, quiet, className = "", ...props }: Props) {
  const look = quiet ? "h-7 rounded-md bg-raised pl-1.5 hover:text-ink" : "field border-inherit";
  return (
    <span className={`relative block border-line-strong ${className}`}>
      <ChevronDown className="pointer-events-none absolute top-1/2 right-2 -translate-y-1/2 text-muted" />
      <select className={`appearance-none pr-7 ${look}`} onChange={({ target }) => onChange(target.value)} {...props} />
    </span>
  );
}
