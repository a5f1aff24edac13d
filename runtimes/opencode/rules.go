package opencode

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-app/paddock/runtimes"
	"github.com/paddock-app/paddock/runtimes/doctor"
	"github.com/paddock-app/paddock/runtimes/internal/agentcli"
	"github.com/paddock-app/paddock/runtimes/internal/jsonc"
)

// The actions of a rule.
const (
	allow = "allow"
	ask   = "ask"
	deny  = "deny"
)

// A rule is one of opencode's permissions. Of those that match a call, the last wins.
type rule struct{ tool, pattern, action string }

func (r rule) appliesTo(tool string) bool {
	applies, _ := path.Match(r.tool, tool)
	return applies
}

// rulesOf lists the rules of some layers, in order.
func rulesOf(layers ...settings) []rule {
	var rules []rule
	for _, layer := range layers {
		for _, entry := range membersOf(layer.Permission) {
			for _, member := range membersOf(entry.Value) {
				action := jsonc.As[string](string(member.Value))
				rules = append(rules, rule{tool: entry.Key, pattern: member.Key, action: action})
			}
		}
		for _, r := range layer.Permissions {
			rules = append(rules, r.inFirstForm())
		}
		for _, tool := range slices.Sorted(maps.Keys(layer.Tools)) {
			if layer.Tools[tool] {
				continue
			}
			if tool == "write" || tool == "patch" {
				tool = "edit"
			}
			rules = append(rules, rule{tool: tool, pattern: "*", action: deny})
		}
	}
	return rules
}

// membersOf reads an object, or an action that stands for all.
func membersOf(doc json.RawMessage) (members jsonc.Object) {
	if action := jsonc.As[string](string(doc)); action != "" {
		members.Set("*", action)
		return members
	}
	return jsonc.As[jsonc.Object](string(doc))
}

// withAgent adds an agent's own rules, which come after all others.
func withAgent(layers []settings, agent string) []settings {
	all := slices.Clone(layers)
	for _, layer := range layers {
		all = append(all, layer.Agent[agent], layer.Agents[agent])
	}
	return all
}

// runRules returns the rules that a run puts after the user's.
func (b Brand) runRules(request runtimes.Request, inForce []settings) []rule {
	var rules []rule
	if request.PermissionMode != runtimes.ModeBypass {
		rules = askFirst("bash", request.PermissionMode, inForce)
		rules = append(rules, askFirst("edit", request.PermissionMode, inForce)...)
	}
	for _, dir := range request.ExtraDirs {
		rules = append(rules, rule{tool: "external_directory", pattern: filepath.Join(dir, "*"), action: allow})
	}
	rules = append(rules, b.restrictions(request, inForce)...)
	if b.agentOf(request, inForce) == planAgent {
		rules = append(rules, rule{tool: "edit", pattern: "*", action: deny})
	}
	// ACP can't carry a question, so it would wait for ever.
	return append(rules, rule{tool: "question", pattern: "*", action: deny})
}

// permissions returns those as the value of OPENCODE_PERMISSION.
func (b Brand) permissions(request runtimes.Request, inForce []settings) jsonc.Object {
	rules := b.runRules(request, inForce)
	all := jsonc.As[jsonc.Object](b.getenv(request.Setup, "PERMISSION"))
	uses := map[string]int{}
	for len(rules) > 0 {
		tool := rules[0].tool
		var patterns jsonc.Object
		for ; len(rules) > 0 && rules[0].tool == tool; rules = rules[1:] {
			patterns.Set(rules[0].pattern, rules[0].action)
		}
		all.Set(freshKey(tool, uses[tool]), patterns)
		uses[tool]++
	}
	return all
}

// freshKey returns the nth other spelling of a tool's name. A key that is there
// already would be merged in its old place, where a new one comes last and so wins.
func freshKey(tool string, n int) string {
	if strings.Contains(tool, "*") {
		return strings.Replace(tool, "*", strings.Repeat("*", n+2), 1)
	}
	letters := []rune(tool)
	for i, bits := len(letters)-1, n+1; i >= 0; i, bits = i-1, bits/2 {
		if bits%2 == 1 {
			letters[i] = '?'
		}
	}
	return string(letters)
}

// askFirst returns "ask", and after it the user's own rules for the tool. A mode
// that the run gives takes the place of the user's blanket "allow".
func askFirst(tool string, mode runtimes.PermissionMode, layers []settings) []rule {
	rules := []rule{{tool: tool, pattern: "*", action: ask}}
	for _, r := range rulesOf(layers...) {
		if !r.appliesTo(tool) {
			continue
		}
		if mode != "" && r.pattern == "*" && r.action == allow {
			r.action = ask
		}
		r.tool = tool
		rules = append(rules, r)
	}
	return rules
}

// restrictions returns the ask and deny rules of a folder whose settings stay off.
func (b Brand) restrictions(request runtimes.Request, inForce []settings) []rule {
	if request.Trusted {
		return nil
	}
	layers := b.readSettings(request.Setup, true, new(agentcli.Findings).Read)
	layers = slices.DeleteFunc(layers, func(layer settings) bool { return layer.scope != doctor.Project })
	own := rulesOf(withAgent(layers, b.agentOf(request, inForce))...)
	slices.SortStableFunc(own, func(a, b rule) int { return cmp.Compare(a.tool, b.tool) })
	var asks, denials []rule
	for _, r := range own {
		switch r.action {
		case ask:
			asks = append(asks, r)
		case deny:
			denials = append(denials, r)
		}
	}
	return slices.Concat(asks, deniedAgain(rulesOf(inForce...), asks), denials)
}

// deniedAgain repeats those of the user's denials that the asks would turn into
// questions. The exceptions that the user made to them ask.
func deniedAgain(user, asks []rule) []rule {
	var again []rule
	for _, tool := range toolsOf(asks) {
		var overlapping []rule
		for _, r := range user {
			isWild := strings.ContainsAny(tool, "*?")
			if !isWild && !r.appliesTo(tool) || len(overlapping) == 0 && r.action != deny {
				continue
			}
			if !isWild {
				r.tool = tool
			}
			if r.action != deny {
				r.action = ask
			}
			overlapping = append(overlapping, r)
		}
		again = append(again, overlapping...)
	}
	return again
}

func toolsOf(sorted []rule) []string {
	var tools []string
	for _, r := range sorted {
		tools = append(tools, r.tool)
	}
	return slices.Compact(tools)
}

// blanket returns the action of the last rule for every use of a tool.
func (b Brand) blanket(tool string, request runtimes.Request, inForce []settings) string {
	rules := askFirst(tool, request.PermissionMode, withAgent(inForce, b.agentOf(request, inForce)))
	action := ask
	for _, r := range append(rules, b.restrictions(request, inForce)...) {
		if r.appliesTo(tool) && r.pattern == "*" {
			action = r.action
		}
	}
	if action == ask && request.PermissionMode == runtimes.ModeBypass {
		return allow
	}
	return action
}

// configuredMode returns the mode of a run that names none.
func (b Brand) configuredMode(setup runtimes.Setup, trusted bool) runtimes.PermissionMode {
	request := runtimes.Request{Setup: setup, Trusted: trusted}
	switch inForce := b.settingsInForce(request); {
	case b.blanket("bash", request, inForce) == allow:
		return runtimes.ModeBypass
	case b.blanket("edit", request, inForce) == allow && b.agentOf(request, inForce) != planAgent:
		return runtimes.ModeAcceptEdits
	default:
		return ""
	}
}
