package codex

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"github.com/paddock-app/paddock/internal/datadir"
	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
)

// Codex loads a folder's rules only with trust, and has no flag for more rules. So
// those that restrict are copied to a folder of the run's own, from which Codex takes
// its configuration while it works in the real one.

// rulesDirPrefix starts the name of such a folder.
const rulesDirPrefix = "codex-rules-"

func isRulesDir(dir string) bool { return strings.HasPrefix(filepath.Base(dir), rulesDirPrefix) }

// restrictions returns the rules of an untrusted folder that forbid or ask, as a rules file.
func restrictions(request runtimes.Request) (string, error) {
	if request.Trusted || agentcli.ConfigOf(request.Setup).HasFlag("--ignore-rules") {
		return "", nil
	}
	var all strings.Builder
	for _, layer := range projectLayers(request.Setup) {
		names, _ := fs.Glob(os.DirFS(layer), "rules/*.rules")
		for _, name := range names {
			path := filepath.Join(layer, name)
			rules, err := restrictingRules(agentcli.ShortPath(request.Dir, path), agentcli.ReadText(path, 16<<20))
			if err != nil {
				return "", &runtimes.Error{
					Code:    runtimes.CodeProcessError,
					Message: "This folder's rules can't be applied while it is not trusted: " + err.Error() + ".",
					Fix:     "Write each rule with plain strings and lists, or trust the folder.",
				}
			}
			all.WriteString(rules)
		}
	}
	return all.String(), nil
}

// writeRulesDir makes the folder, which the caller removes. It is not a temporary
// one, because Codex's sandbox lets commands write there.
func writeRulesDir(setup runtimes.Setup, rules string) (string, error) {
	data, err := datadir.Create(setup.Environ)
	if err == nil {
		data, err = filepath.EvalSymlinks(data)
	}
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(data, rulesDirPrefix)
	if err != nil {
		return "", err
	}
	write := func(name, text string) error {
		path := filepath.Join(dir, name)
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
	// As a repository's root, it keeps Codex from looking in the folders above.
	return dir, errors.Join(write(".codex/rules/project.rules", rules), write(".git/HEAD", "ref: refs/heads/main\n"))
}

// restrictingRules reads a Starlark file without running it. What it returns is
// always valid, since one bad file makes Codex drop the user's own rules too.
func restrictingRules(name, text string) (string, error) {
	file, err := new(syntax.FileOptions).Parse(name, text, 0)
	if err != nil {
		return "", err
	}
	var rules strings.Builder
	constants := map[string]syntax.Expr{}
	for _, statement := range file.Stmts {
		rule, ok := restrictingRule(statement, constants)
		if !ok {
			return "", fmt.Errorf("%s is not a plain rule", syntax.Start(statement))
		}
		rules.WriteString(rule)
		if rules.Len() > 16<<20 {
			return "", fmt.Errorf("%s has too many rules", name)
		}
	}
	return rules.String(), nil
}

// restrictingRule returns "" for a statement that restricts nothing.
func restrictingRule(statement syntax.Stmt, constants map[string]syntax.Expr) (rule string, ok bool) {
	if assignment, ok := statement.(*syntax.AssignStmt); ok {
		name, named := assignment.LHS.(*syntax.Ident)
		if !named || assignment.Op != syntax.EQ {
			return "", false
		}
		constants[name.Name] = assignment.RHS
		return "", true
	}
	expression, ok := statement.(*syntax.ExprStmt)
	if !ok {
		return "", false
	}
	call, ok := expression.X.(*syntax.CallExpr)
	if !ok {
		_, isDocString := expression.X.(*syntax.Literal)
		return "", isDocString
	}
	function, ok := call.Fn.(*syntax.Ident)
	if !ok {
		return "", false
	}
	switch function.Name {
	case "prefix_rule":
		return argumentsOf(call, constants, "pattern", "decision").prefixRule()
	case "network_rule":
		return argumentsOf(call, constants, "host", "protocol", "decision").networkRule()
	default:
		return "", function.Name == "host_executable"
	}
}

type arguments struct {
	byName    map[string]syntax.Expr
	constants map[string]syntax.Expr
}

func argumentsOf(call *syntax.CallExpr, constants map[string]syntax.Expr, positional ...string) arguments {
	a := arguments{byName: map[string]syntax.Expr{}, constants: constants}
	for i, argument := range call.Args {
		if pair, ok := argument.(*syntax.BinaryExpr); ok && pair.Op == syntax.EQ {
			a.byName[pair.X.(*syntax.Ident).Name] = pair.Y
		} else if i < len(positional) {
			a.byName[positional[i]] = argument
		}
	}
	return a
}

func (a arguments) resolve(expression syntax.Expr) syntax.Expr {
	if name, ok := expression.(*syntax.Ident); ok {
		return a.constants[name.Name]
	}
	return expression
}

// text returns "" for anything but a string.
func (a arguments) text(expression syntax.Expr) string {
	literal, ok := a.resolve(expression).(*syntax.Literal)
	if !ok || literal.Token != syntax.STRING {
		return ""
	}
	return literal.Value.(string)
}

// list writes a list of strings and, down to the given depth, of such lists.
func (a arguments) list(expression syntax.Expr, depth int) (written string, ok bool) {
	list, ok := a.resolve(expression).(*syntax.ListExpr)
	if !ok || depth == 0 || len(list.List) == 0 {
		return "", false
	}
	var items []string
	size := 0
	for _, item := range list.List {
		if text := a.text(item); strings.TrimSpace(text) != "" {
			written = syntax.Quote(text, false)
		} else {
			written, ok = a.list(item, depth-1)
		}
		if !ok {
			return "", false
		}
		items = append(items, written)
		size += len(written)
		if size > 1<<20 { // Constants can repeat a long text many times.
			return "", false
		}
	}
	return "[" + strings.Join(items, ", ") + "]", true
}

func (a arguments) prefixRule() (rule string, ok bool) {
	decision := a.text(a.byName["decision"])
	if a.byName["decision"] == nil || decision == "allow" {
		return "", true
	}
	pattern, ok := a.list(a.byName["pattern"], 2)
	if !ok || decision != "forbidden" && decision != "prompt" {
		return "", false
	}
	rule = fmt.Sprintf("prefix_rule(pattern = %s, decision = %q", pattern, decision)
	if reason := a.text(a.byName["justification"]); strings.TrimSpace(reason) != "" {
		rule += ", justification = " + syntax.Quote(reason, false)
	}
	return rule + ")\n", true
}

var hostName = lazyregexp.New(`^\w[\w.-]*$`)

func (a arguments) networkRule() (rule string, ok bool) {
	host := a.text(a.byName["host"])
	protocol := a.text(a.byName["protocol"])
	decision := a.text(a.byName["decision"])
	if decision == "allow" || decision == "prompt" { // Codex asks for a host that it does not know.
		return "", true
	}
	valid := hostName().MatchString(host) && (decision == "deny" || decision == "forbidden") &&
		slices.Contains([]string{"http", "https", "socks5_tcp", "socks5_udp"}, protocol)
	return fmt.Sprintf("network_rule(host = %q, protocol = %q, decision = \"deny\")\n", host, protocol), valid
}
