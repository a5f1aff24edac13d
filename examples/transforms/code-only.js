// An output_transform that keeps an answer's code blocks and drops the prose.
// Sample: {"output": "Try this:\n\n```sh\nmake test\n```\n\nIt takes a minute."}

export function run({ output }) {
  const blocks = [...output.matchAll(/^(`{3,}).*\n([^]*?)^\1\s*$/gm)].map(([, , code]) => code);
  console.log(`Code blocks found: ${blocks.length}`);
  return { output: blocks.length > 0 ? blocks.join("\n") : output };
}
