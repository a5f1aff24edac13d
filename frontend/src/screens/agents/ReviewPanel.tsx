import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ShieldAlert } from "lucide-react";
import { call } from "../../api/bridge";
import type { Definition, Review } from "../../api/types";
import { Facts, sendFacts } from "../../components/Facts";
import { visible } from "../../format";

interface Props {
  definition: Definition;
  /** That of the definition with which the form opened. */
  first: Review;
}

/** What the definition would run and send. Saving it, or a test run, agrees to that. */
export function ReviewPanel({ definition, first }: Props) {
  const { data: review = first } = useQuery({
    queryKey: ["review", definition],
    queryFn: () => call("reviewAgent", definition),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const facts = [
    ["Runs, with your permissions", review.command],
    ["Sets", review.variables.join(" ")],
    ["Gives it the secrets", review.keys.join(", ")],
    ["Runs in the sandbox", review.transforms.join(", ")],
    ["Sends prompts to", review.address],
    ["Calls the APIs", review.apis.join(", ")],
    ...sendFacts(review.sends),
  ];
  return (
    <div className="mb-5 space-y-2">
      {review.permissions.length > 0 && (
        <p role="note" className="flex gap-2 rounded-lg border border-warn/40 bg-warn/8 px-4 py-2.5">
          <ShieldAlert className="mt-0.75 text-warn" />
          <span className="min-w-0 wrap-anywhere">
            It is allowed, without asking: <b className="font-medium">{visible(review.permissions.join(", "))}</b>
          </span>
        </p>
      )}
      <Facts label="What it would do" facts={facts} none="It runs no program and sends no secret." />
    </div>
  );
}
