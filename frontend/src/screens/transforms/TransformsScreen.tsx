import { useQuery } from "@tanstack/react-query";
import { Braces, Plus } from "lucide-react";
import { call } from "../../api/bridge";
import { refreshSaved, useTransforms } from "../../api/queries";
import type { TransformInfo } from "../../api/types";
import { Button } from "../../components/Button";
import { Menu } from "../../components/Menu";
import { NamedRow, RemoveButton, Rows } from "../../components/Rows";
import { Screen } from "../../components/Screen";
import { Empty } from "../../components/states";
import { formatBytes } from "../../format";
import { remember, useMemory } from "../../shell/memory";
import { Workbench } from "./Workbench";

const blank = {
  name: "",
  source: "export function run(state, config) {\n  return { output: state.prompt_xml.toUpperCase() };\n}\n",
  state: '{"prompt_xml": "Hello"}',
};

function start({ name, source, state }: typeof blank) {
  const asSource = name === "history-source" && { name: "", glob: "" }; // It gets the name of the user's tool.
  remember("transform", { name, source, state, config: "", ...asSource });
}

async function open(name: string) {
  const { kind, source } = await call("openTransform", name);
  const sample = useMemory.getState()[`sample.${name}`] ?? { state: blank.state, config: "" };
  const script = kind === "wasm" ? undefined : source;
  const glob = (await call("historySources", null)).own?.find(({ transform }) => transform === name)?.glob;
  remember("transform", { ...sample, name, glob, source: script, saved: { name, source: script } });
}

export function TransformsScreen() {
  const transforms = useTransforms();
  const examples = useQuery({ queryKey: ["examples"], queryFn: () => call("transformExamples", null) }).data ?? [];
  const draft = useMemory((memory) => memory.transform);
  if (draft) return <Workbench draft={draft} />;

  const startingPoints = [
    [{ label: "Blank", run: () => start(blank) }],
    examples.map((example) => ({ label: example.name, run: () => start(example) })),
  ];
  const aside = (
    <>
      <Button onClick={() => void call("importTransform", null).then(refreshSaved)}>Import…</Button>
      <Menu groups={startingPoints}>
        <Button look="primary">
          <Plus /> New transform
        </Button>
      </Menu>
    </>
  );
  const empty = (
    <Empty icon={Braces} title="No transforms yet">
      A transform rewrites a prompt, an answer or a response, or reads another tool’s history. It is JavaScript or
      WebAssembly, and runs in a sandbox where it can reach no file, key or network.
    </Empty>
  );
  return (
    <Screen title="Transforms" aside={aside}>
      <Rows query={transforms} empty={empty}>
        {(transform) => <Row key={transform.name} transform={transform} />}
      </Rows>
    </Screen>
  );
}

function Row({ transform: { name, kind, bytes, description } }: { transform: TransformInfo }) {
  const remove = async () => {
    await call("removeTransform", name);
    remember(`sample.${name}`, undefined);
    refreshSaved();
  };
  return (
    <NamedRow
      name={name}
      facts={description ? [description] : [kind === "wasm" ? "WebAssembly" : "JavaScript", formatBytes(bytes)]}
    >
      <Button look="quiet" aria-label={`Open ${name}`} onClick={() => void open(name)}>
        Open
      </Button>
      <RemoveButton
        name={name}
        kind="transform"
        consequence="Its code is deleted, and can’t be brought back."
        ifUsed="These will stop working until you edit them."
        remove={remove}
      />
    </NamedRow>
  );
}
