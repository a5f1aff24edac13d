import { useQuery } from "@tanstack/react-query";
import { call } from "../../api/bridge";
import type { Auth, Scheme } from "../../api/types";
import { Field } from "../../components/Field";
import { Select } from "../../components/Select";

type Part = Exclude<keyof Auth, "type">;

const kinds: Record<string, { label: string; parts: [Part, string][] }> = {
  bearer: { label: "A bearer token", parts: [["env", "key"]] },
  header: {
    label: "A key in a header",
    parts: [
      ["name", "header"],
      ["env", "key"],
    ],
  },
  query: {
    label: "A key in the query",
    parts: [
      ["name", "parameter"],
      ["env", "key"],
    ],
  },
  basic: {
    label: "A user and a password",
    parts: [
      ["user_env", "user"],
      ["pass_env", "password"],
    ],
  },
};

interface Props {
  auth: Auth | undefined;
  /** Those that the document declares. */
  schemes: Scheme[];
  onChange: (auth: Auth | undefined) => void;
}

export function AuthFields({ auth, schemes, onChange }: Props) {
  const keys = useQuery({ queryKey: ["saved", "keys"], queryFn: () => call("keys", null) }).data ?? [];
  const declared = (type: string) => schemes.find((scheme) => scheme.auth.type === type)?.auth;
  const wanted = Object.entries(kinds).flatMap(([type, { label }]) => (declared(type) ? [label.toLowerCase()] : []));
  return (
    <>
      <Field name="auth" hint={wanted.length > 0 ? `The document asks for ${wanted.join(", or ")}.` : undefined}>
        <Select value={auth?.type ?? ""} onChange={(type) => onChange(type ? (declared(type) ?? { type }) : undefined)}>
          <option value="">None</option>
          {Object.entries(kinds).map(([type, { label }]) => (
            <option key={type} value={type}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
      {auth &&
        kinds[auth.type]?.parts.map(([part, label]) => (
          <Field
            key={part}
            name={label}
            hint={part === "name" ? undefined : "Its name in Keys, not the secret itself."}
          >
            <input
              className="field"
              spellCheck={false}
              list={part === "name" ? undefined : "keys"}
              value={auth[part] ?? ""}
              onChange={({ target }) => onChange({ ...auth, [part]: target.value.trim() })}
            />
          </Field>
        ))}
      <datalist id="keys">
        {keys.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}
