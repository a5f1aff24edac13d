import { useId } from "react";
import { useTransforms } from "../api/queries";

interface Props {
  value: string | undefined;
  onChange: (name: string | undefined) => void;
}

/** Takes a transform's name or file, and suggests the saved ones. */
export function TransformInput({ value = "", onChange }: Props) {
  const list = useId();
  return (
    <>
      <input
        className="field"
        spellCheck={false}
        list={list}
        value={value}
        onChange={({ target }) => onChange(target.value || undefined)}
      />
      <datalist id={list}>
        {useTransforms().data?.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}
