import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { call } from "../../api/bridge";
import type { Definition } from "../../api/types";
import { Facts, sendFacts } from "../../components/Facts";

/** What the definition would run and send. Saving it, or a test run, agrees to that. */
export function ReviewPanel({ definition }: { definition: Definition }) {
  const { data: review } = useQuery({
    queryKey: ["review", definition],
    queryFn: () => call("reviewAgent", definition),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  if (!review) return null;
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
    <div className="mb-5">
      <Facts label="What it would do" facts={facts} none="It runs no program and sends no secret." />
    </div>
  );
}
