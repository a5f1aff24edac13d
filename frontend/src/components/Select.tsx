import { ChevronDown } from "lucide-react";
import type { ComponentProps } from "react";

type Props = Omit<ComponentProps<"select">, "onChange"> & { onChange: (value: string) => void };

/** A form's choice among its options. */
export function Select({ onChange, className = "", ...props }: Props) {
  return (
    <span className={`relative block border-line-strong ${className}`}>
      <ChevronDown className="pointer-events-none absolute top-2.25 right-2 text-muted" />
      <select
        className="field appearance-none border-inherit pr-7"
        onChange={({ target }) => onChange(target.value)}
        {...props}
      />
    </span>
  );
}
