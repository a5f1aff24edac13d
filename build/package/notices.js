// Prints the licences of all that is built into Paddock, each text once.
// It fails on a dependency that has none.

const { execFileSync } = require("node:child_process");
const { readdirSync, readFileSync } = require("node:fs");
const { dirname, join } = require("node:path");

const lines = (program, args, options) =>
  execFileSync(program, args, { encoding: "utf8", ...options })
    .split("\n")
    .filter(Boolean);

const licencesIn = (dir) =>
  readdirSync(dir, { withFileTypes: true })
    .filter((file) => file.isFile() && /^((un)?licen[cs]e|copying|notice|patents)(?!.*\.(go|[cm]?[jt]s)$)/i.test(file.name))
    .map((file) => readFileSync(join(dir, file.name), "utf8").replaceAll("\r\n", "\n").trim());

const users = new Map();

function add(name, texts) {
  if (texts.length === 0) throw new Error(`${name} has no licence`);
  for (const text of texts) users.set(text, (users.get(text) ?? new Set()).add(name));
}

// A package's folder, or any up to its module's, may have a licence of its own.
function addGo(GOOS, GOARCH, tags, target) {
  const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}";
  const env = { ...process.env, GOOS, GOARCH, CGO_ENABLED: "1" };
  for (const line of lines("go", ["list", "-deps", "-tags", tags, "-f", format, target], { env })) {
    const [name, root, start] = line.split("\t");
    const texts = [];
    for (let dir = start; dir.startsWith(root); dir = dirname(dir)) texts.push(...licencesIn(dir));
    add(name, texts);
  }
}

function addPackage(dir) {
  const { name, version, license } = JSON.parse(readFileSync(join(dir, "package.json"), "utf8"));
  const texts = licencesIn(dir);
  if (texts.length === 0 && license) texts.push(`Under the ${license} licence, by the package's own declaration.`);
  add(`${name} ${version}`, texts);
}

// Go's own licence is that of its x modules. Distributions move it out of GOROOT.
add("Go", licencesIn(lines("go", ["list", "-m", "-f", "{{.Dir}}", "golang.org/x/sys"])[0]));
add(lines("getconf", ["GNU_LIBC_VERSION"])[0], [
  "The Linux commands are linked statically with Debian's build of the GNU C Library, whose source is at\n" +
    'https://sources.debian.org/src/glibc/. To link them with another build, run "make static" in Paddock\'s source.',
  readFileSync("/usr/share/common-licenses/LGPL-2.1", "utf8").trim(),
]);
addGo("linux", "amd64", "desktop,production,webkit2_41", ".");
addGo("windows", "amd64", "desktop,production", ".");
addGo("wasip1", "wasm", "", "./sandbox/internal/guests/jinja");
for (const cwd of ["frontend", "sandbox/internal/guests"]) {
  lines("npm", ["ls", "--omit=dev", "--all", "--parseable"], { cwd }).slice(1).forEach(addPackage);
}
addPackage("frontend/node_modules/tailwindcss"); // Its base styles are in the pages.
addPackage("build/prices/node_modules/@pydantic/genai-prices");

console.log("Paddock includes the software below, and SQLite, which is in the public domain.");
for (const [text, names] of users) console.log(["", "=".repeat(78), ...names, "-".repeat(78), text].join("\n"));
