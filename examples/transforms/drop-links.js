// Trims an API's response for a model: it drops nulls and the fields that only hold links.
// Sample: [{"id": 7, "title": "Crash at start", "url": "https://example.com/7", "labels_url": "https://example.com/7/labels", "milestone": null}]

export function run(value) {
  if (Array.isArray(value)) return value.map(run);
  if (value === null || typeof value !== "object") return value;
  const kept = Object.entries(value).filter(([key, item]) => item !== null && !/(^|_)(url|href|links)$/.test(key));
  return Object.fromEntries(kept.map(([key, item]) => [key, run(item)]));
}
