// What a screen shows in place of its content.

import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, LoaderCircle, type LucideIcon } from "lucide-react";
import { Component, type ReactNode } from "react";
import { messageOf } from "../api/bridge";
import { Button } from "./Button";

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="m-auto flex max-w-md flex-col items-center gap-2 p-8 text-center">
      <span className="mb-2 rounded-xl border bg-panel p-3 text-muted">
        <Icon className="size-5!" />
      </span>
      <h2 className="text-lg font-semibold">{title}</h2>
      <div className="flex flex-col items-center gap-4 text-muted">{children}</div>
    </div>
  );
}

export function Failed({ title, error, retry }: { title: string; error: unknown; retry: () => void }) {
  return (
    <div role="alert" className="flex h-full">
      <Empty icon={CircleAlert} title={title}>
        <p className="whitespace-pre-wrap wrap-anywhere">{messageOf(error)}</p>
        <Button className="text-ink" onClick={retry}>
          Try again
        </Button>
      </Empty>
    </div>
  );
}

export function Loading({ rows = 4 }: { rows?: number }) {
  return (
    <div role="status" aria-label="Loading" className="mx-auto w-full max-w-page animate-pulse space-y-3 p-4">
      {Array.from({ length: rows }, (_, row) => (
        <div key={row} className="h-3.5 rounded bg-hover" style={{ width: `${90 - ((row * 23) % 50)}%` }} />
      ))}
    </div>
  );
}

/** Stands in for what a query has not brought yet, or can't. */
export function Unready({ query, failure, rows }: { query: UseQueryResult; failure: string; rows?: number }) {
  if (query.isError) return <Failed title={failure} error={query.error} retry={() => void query.refetch()} />;
  return <Loading rows={rows} />;
}

export function Spinner({ label }: { label: string }) {
  return <LoaderCircle role="img" aria-label={label} className="animate-spin text-muted" />;
}

/** Keeps a fault in one screen from blanking the window. */
export class Boundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown) {
    return { error };
  }

  override render() {
    const { error } = this.state;
    if (error === undefined) return this.props.children;
    return <Failed title="This screen broke" error={error} retry={() => this.setState({ error: undefined })} />;
  }
}
