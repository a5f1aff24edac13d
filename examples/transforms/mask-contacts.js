// A prompt_transform that keeps e-mail and IPv4 addresses from the model.
// Sample: {"prompt_xml": "Why does mail from ops@example.com bounce at 192.0.2.7, and not mail to ops@example.com?"}

const patterns = {
  email: /[\p{L}\p{N}._%+-]{1,64}@[\p{L}\p{N}-]+(?:\.[\p{L}\p{N}-]+)+/gu,
  address: /\b\d{1,3}(?:\.\d{1,3}){3}\b/g,
};

export function run({ prompt_xml }) {
  for (const [kind, pattern] of Object.entries(patterns)) {
    // The same value gets the same number, so the prompt still makes sense.
    const numbers = new Map();
    prompt_xml = prompt_xml.replace(pattern, (found) => {
      if (!numbers.has(found)) numbers.set(found, numbers.size + 1);
      return `[${kind} ${numbers.get(found)}]`;
    });
  }
  return { prompt_xml };
}
