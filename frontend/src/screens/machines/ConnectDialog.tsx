import { useEffect, useEffectEvent } from "react";
import { call } from "../../api/bridge";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { useStartup } from "../../shell/startup";
import { Problem } from "../doctor/fixes/Output";
import { useTask } from "../doctor/fixes/useTask";
import { agreement } from "./agreement";
import { Connecting } from "./Connecting";

interface Props {
  name: string;
  /** Paddock is to be put there, which the user agrees to first. */
  update: boolean;
  onClose: () => void;
}

/** Connects to a machine while the user is there to answer ssh. */
export function ConnectDialog({ name, update, onClose }: Props) {
  const { version } = useStartup();
  const task = useTask((task) => call("connectMachine", { task, name, install: update }).then(onClose));
  const start = useEffectEvent(task.start);
  const cancel = useEffectEvent(task.cancel);
  useEffect(() => {
    if (!update) start();
    return () => cancel(); // A question that nobody sees would hold up every later connection.
  }, [update]);
  const title = update ? `Update Paddock on ${name}` : `Connect to ${name}`;
  if (task.running || (!update && !task.error)) return <Connecting title={title} task={{ ...task, cancel: onClose }} />;
  const actions = (
    <>
      <Button onClick={onClose}>{task.error ? "Close" : "Cancel"}</Button>
      <Button look="primary" onClick={task.start}>
        {task.error ? "Try again" : "Update"}
      </Button>
    </>
  );
  const description = update ? `It gets version ${version}. ${agreement} Its runs go on.` : "It did not work.";
  return (
    <Dialog title={title} description={description} actions={actions} onDismiss={onClose}>
      <Problem error={task.error} />
    </Dialog>
  );
}
