import { expect, test } from "vitest";
import { nameFor } from "./names";

test("a host suggests a short name", () => {
  const hosts = ["ssh://ada@build.example.com:2222", "ada@10.0.0.7", "Ubuntu-24.04", "gpu_box", ""];
  expect(hosts.map(nameFor)).toEqual(["build", "10-0-0-7", "ubuntu-24-04", "gpu-box", ""]);
});
