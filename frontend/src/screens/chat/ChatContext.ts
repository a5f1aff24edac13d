import { createContext } from "react";

/** What a row needs to know of its chat. */
export const ChatContext = createContext({
  sessionId: "",
  /** The text is a command's output, not Markdown. */
  plain: false,
  /** The agent can start a new session from an earlier turn. */
  canBranch: false,
});
