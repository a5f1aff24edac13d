import { createContext, type RefObject } from "react";
import type { ReviewScope } from "../../api/types";
import type { Unfolded } from "./rows";

/** What each file of a diff view needs to know of it. */
export interface View {
  scope: ReviewScope;
  split: boolean;
  /** It offers neither comments nor reverts. */
  readOnly: boolean;
  scroller: RefObject<HTMLElement | null>;
  /** What has been unfolded in each version, for when its file is drawn again. */
  unfolded: Map<string, Unfolded>;
}

export const ViewContext = createContext<View>({
  scope: { sessionId: "" },
  split: false,
  readOnly: true,
  scroller: { current: null },
  unfolded: new Map(),
});

/** The height of a line that does not wrap, in pixels. */
export const lineHeight = 20;
