import { expect, it } from "vitest";
import { clip, folderName, keyInWords, visible, withoutShell } from "./format";

it("names a folder on either system", () => {
  expect(["/src/app/", "C:\\src\\app", "/"].map(folderName)).toEqual(["app", "app", "/"]);
});

it("shows what could disguise a command, and leaves other text alone", () => {
  expect(visible("ls\u202e\r\u001b你\t👩‍💻\r\n")).toBe("ls\\u{202e}\\u{d}\\u{1b}你\t👩‍💻\r\n");
});

it("clips the middle of long text", () => {
  expect(clip("abcdefgh", 4)).toMatch(/^ab\n… 4 characters.*\ngh$/);
});

it("puts a key into words", () => {
  expect(["base_url", "timeout_ms", "constructor"].map(keyInWords)).toEqual([
    "Base URL",
    "Timeout (ms)",
    "Constructor",
  ]);
});

it("leaves out of a command only a shell that adds nothing", () => {
  expect(withoutShell("/bin/bash -lc 'npm test | tail'")).toBe("npm test | tail");
  expect(withoutShell("/usr/bin/zsh -c ls")).toBe("ls");
  for (const command of ["/bin/bash -lc 'ls'; rm 'x'", "./bin/bash -lc ls", "/bin/bash -lc 'ls' x"]) {
    expect(withoutShell(command)).toBe(command);
  }
});
