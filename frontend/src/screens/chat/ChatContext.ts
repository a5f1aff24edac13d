import { createContext } from "react";

interface Chat {
  sessionId: string;
  /** The text is a command's output, not Markdown. */
  plain: boolean;
  /** The agent can start a new session from an earlier turn. */
  canBranch: boolean;
  /** It is a narrow column of another screen: prompts and edits start closed, and there is no Changes panel. */
  embedded?: boolean;
}

/** What a row needs to know of its chat. */
export const ChatContext = createContext<Chat>({ sessionId: "", plain: false, canBranch: false });
