import { useQuery } from "@tanstack/react-query";
import { call } from "../../api/bridge";
import { refreshHistory } from "../../api/queries";

let known: string | undefined;

/** Adds costs up again when prices change, which the command or the daily update may do at any time. */
export function useCurrentPrices() {
  useQuery({
    queryKey: ["pricesVersion"],
    queryFn: async () => {
      const version = await call("pricesVersion", null);
      if (known !== undefined && known !== version) refreshHistory();
      known = version;
      return version;
    },
    refetchInterval: 3000,
  });
}
