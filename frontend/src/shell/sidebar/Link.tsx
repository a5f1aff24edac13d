import type { ReactNode } from "react";
import { navigate, sessionOf, useRoute, type Route } from "../memory";

export const rowLook = "flex w-full items-center gap-2 rounded-md px-2 py-1 text-left hover:bg-hover";

interface Props {
  to: Route;
  title?: string;
  className?: string;
  children: ReactNode;
}

/** A row that opens a screen, and is marked while that is open. */
export function Link({ to, title, className = "", children }: Props) {
  const route = useRoute();
  const isOpen = sessionOf(to) ? sessionOf(route) === sessionOf(to) : route.screen === to.screen && !sessionOf(route);
  return (
    <button
      type="button"
      title={title}
      aria-current={isOpen ? "page" : undefined}
      className={`${rowLook} aria-[current]:bg-selected ${className}`}
      onClick={() => navigate(to)}
    >
      {children}
    </button>
  );
}
