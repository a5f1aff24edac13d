/** As much of JSON Schema as a form of arguments uses. */
export interface ArgumentSchema {
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  properties?: Record<string, ArgumentSchema>;
  required?: string[];
}

export const typesOf = (schema: ArgumentSchema) => [schema.type ?? []].flat();

function isJson(text: string) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/**
 * Joins what was typed into a JSON object. JSON is kept as it is written, so that no
 * number is rounded; what is not JSON goes as a string, for Go to refuse by name.
 */
export function argumentsOf(typed: Record<string, string>, { properties = {} }: ArgumentSchema) {
  const members = Object.entries(typed)
    .filter(([, text]) => text !== "")
    .map(([name, text]) => {
      const literal = !typesOf(properties[name] ?? {}).includes("string") && isJson(text);
      return `${JSON.stringify(name)}:${literal ? text : JSON.stringify(text)}`;
    });
  return `{${members.join(",")}}`;
}
