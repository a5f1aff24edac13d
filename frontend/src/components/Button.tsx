import { Tooltip } from "radix-ui";
import type { ComponentProps } from "react";

const looks = {
  primary: "bg-accent font-medium text-on-accent enabled:hover:brightness-110",
  danger: "bg-bad font-medium text-on-accent enabled:hover:brightness-110",
  plain: "border border-line-strong bg-raised font-medium enabled:hover:bg-panel",
  quiet: "text-muted enabled:hover:bg-hover enabled:hover:text-ink data-[state=open]:bg-selected",
};

const shape = "inline-flex h-7 items-center justify-center gap-1.5 rounded-md px-2.5 whitespace-nowrap select-none";

const square = "w-7 shrink-0 px-0!";

type Props = ComponentProps<"button"> & { look?: keyof typeof looks };

export function Button({ look = "plain", className = "", ...props }: Props) {
  return (
    <button
      type="button"
      className={`${shape} focus-visible:outline-offset-1 disabled:opacity-45 ${looks[look]} ${className}`}
      {...props}
    />
  );
}

type IconProps = Props & {
  label: string;
  /** The keys that do the same. */
  keys?: string;
};

/** An IconButton for each row of a long list. It has the browser's own tooltip, which costs nothing until it shows. */
export function RowButton({ label, look = "quiet", className = "", ...props }: Props & { label: string }) {
  return <Button aria-label={label} title={label} look={look} className={`${square} ${className}`} {...props} />;
}

/** A button that shows only an icon, and so needs a label. */
export function IconButton({ label, keys, look = "quiet", className = "", ...props }: IconProps) {
  return (
    <Tooltip.Root>
      <Tooltip.Trigger asChild>
        <Button aria-label={label} look={look} className={`${square} ${className}`} {...props} />
      </Tooltip.Trigger>
      <Tooltip.Portal>
        <Tooltip.Content sideOffset={5} className="z-30 rounded-md bg-ink px-2 py-1 text-xs text-canvas">
          {label}
          {keys && <kbd className="ml-2 font-sans opacity-70">{keys}</kbd>}
        </Tooltip.Content>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}
