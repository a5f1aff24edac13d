package health

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/internal/dotenv"
	"github.com/paddock-app/paddock/internal/lazyregexp"
	"github.com/paddock-app/paddock/internal/redact"
	"github.com/paddock-app/paddock/internal/userfile"
)

// A keyMove is a key's value, and its file before and after.
type keyMove struct{ value, before, after string }

const byteOrderMark = "\ufeff"

var errNotAVariable = errors.New("it is not a variable on a line of its own, so move it by hand")

// MoveKey stores a plain-text key in the keyring, links it to the agents that had it, and
// only then takes it out of its file. It replaces no other key of that name.
func (d Doctor) MoveKey(ctx context.Context, key PlainKey) error {
	files := d.settingsFiles()
	i := slices.IndexFunc(files, func(file settingsFile) bool { return file.path == key.Path })
	if i < 0 {
		return problem.Invalidf("%s is not a shell profile or an agent's settings", key.Path)
	}
	// Moving another key may have changed its line.
	found := files[i].keys()
	at := slices.IndexFunc(found, func(other PlainKey) bool { return other.Name == key.Name })
	if at < 0 {
		return problem.Invalidf("that key is no longer in %s", key.Path)
	}
	move, err := d.planMove(files[i], found[at])
	if err != nil {
		return problem.Invalid(err)
	}
	if err := d.storeSafely(ctx, key.Name, move.value); err != nil {
		return err
	}
	for _, id := range d.takersOf(files[i], key.Name) {
		if err := d.keys.Link(ctx, key.Name, id, true); err != nil {
			return err
		}
	}
	if err := rewrite(key.Path, move); err != nil {
		return fmt.Errorf("%s is in the keyring now, but also still in its file: %w", key.Name, err)
	}
	return nil
}

func (d Doctor) storeSafely(ctx context.Context, name, value string) error {
	stored, err := d.store.Vault().Secret(ctx, name)
	if err != nil || stored == value {
		return err
	}
	if stored != "" {
		return problem.Invalidf("the keyring has another %s: remove one of the two first", name)
	}
	if err := d.keys.Set(ctx, name, value); err != nil {
		return err
	}
	if stored, err = d.store.Vault().Secret(ctx, name); err == nil && stored != value {
		err = fmt.Errorf("the keyring did not keep %s as it is, so it stays in its file", name)
	}
	return err
}

func (d Doctor) planMove(file settingsFile, key PlainKey) (keyMove, error) {
	raw, err := userfile.Read(file.path, userfile.Bytes, maxSettingsBytes)
	if err != nil {
		return keyMove{}, err
	}
	if !utf8.Valid(raw) {
		return keyMove{}, errors.New("the file is not in UTF-8, so move it by hand")
	}
	text, hasMark := strings.CutPrefix(string(raw), byteOrderMark)
	lines := strings.SplitAfter(text, "\n")
	if !redact.IsName(key.Name) || key.Line > len(lines) {
		return keyMove{}, errNotAVariable
	}
	move := keyMove{before: string(raw)}
	if filepath.Ext(file.path) == ".json" {
		move.value, move.after, err = withoutMember(lines, key)
	} else {
		move.value, move.after, err = withoutAssignment(lines, key, file)
	}
	if hasMark {
		move.after = byteOrderMark + move.after
	}
	if err != nil {
		return keyMove{}, err
	}
	if file.owner != "" && saved.EnvironmentOverrides(key.Name, move.value) {
		return keyMove{}, fmt.Errorf("your environment has another %s, which would be used in its place", key.Name)
	}
	return move, d.checkUnused(file, key, move.after)
}

// checkUnused fails if something that is not started by Paddock is built on the variable.
func (d Doctor) checkUnused(own settingsFile, key PlainKey, after string) error {
	name := regexp.QuoteMeta(key.Name)
	use := regexp.MustCompile(`(?i)\$(\{|env:)?` + name + `\b`)
	for _, file := range d.settingsFiles() {
		text := file.text()
		if file.path == own.path {
			text = after
		}
		if file.owner == own.owner && use.MatchString(text) {
			return fmt.Errorf("%s uses its value, so move it by hand", file.path)
		}
	}
	same := slices.DeleteFunc(own.keys(), func(other PlainKey) bool { return other.Name != key.Name })
	if len(same) > 1 {
		return errors.New("the file sets it more than once, so remove all but one first")
	}
	return nil
}

// otherShells finds the plainest assignments of fish and PowerShell.
var otherShells = lazyregexp.New(`^(?:set -g?xg? +(\w+) +|\$env:(\w+) *= *)["']?([\w.:/+=-]+)["']?$`)

var trailingComment = lazyregexp.New(`[ \t]+#.*`)

// withoutAssignment leaves a note in the line's place.
func withoutAssignment(lines []string, key PlainKey, file settingsFile) (value, after string, _ error) {
	line := lines[key.Line-1]
	statement := strings.TrimSpace(line)
	note := "# " + key.Name + " is now in the keyring: see `paddock keys list`."
	extension := filepath.Ext(file.path)
	isShell := file.owner == "" && extension != ".fish" && extension != ".ps1"
	if found := otherShells().FindStringSubmatch(statement); found != nil && found[1]+found[2] == key.Name {
		value = found[3]
	} else if variables, err := dotenv.Parse(statement); err == nil && len(variables) == 1 {
		if v := variables[0]; v.Name == key.Name && (isShell || extension == ".env") {
			value = v.Value
		}
	}
	continued := key.Line > 1 && strings.HasSuffix(strings.TrimSpace(lines[key.Line-2]), `\`)
	// A shell would give these a meaning.
	if value == "" || continued || strings.ContainsAny(value, " \t$`\\;&|<>()'\"") {
		return "", "", errNotAVariable
	}
	if isShell {
		note = ": " + note // An "if" must hold a command.
	}
	note += trailingComment().FindString(statement)
	lines = slices.Clone(lines)
	lines[key.Line-1] = strings.Replace(line, statement, note, 1)
	return value, strings.Join(lines, ""), nil
}

// withoutMember takes a variable out of a JSON file's "env", and keeps the file's layout.
func withoutMember(lines []string, key PlainKey) (value, after string, _ error) {
	text := strings.Join(lines, "")
	var want map[string]any
	_ = json.Unmarshal([]byte(text), &want) // Then it has no such member.
	env, _ := want["env"].(map[string]any)
	value, _ = env[key.Name].(string)
	delete(env, key.Name)

	member := `"` + regexp.QuoteMeta(key.Name) + `"\s*:\s*"[^"\\]*"`
	for _, pattern := range []string{member + `\s*,\s*`, `,\s*` + member, `\s*` + member} {
		after = regexp.MustCompile(pattern).ReplaceAllLiteralString(text, "")
		var got map[string]any
		if value != "" && json.Unmarshal([]byte(after), &got) == nil && reflect.DeepEqual(got, want) {
			return value, after, nil
		}
	}
	return "", "", errors.New(`it is not a variable in the file's "env", so move it by hand`)
}

// rewrite replaces a file in one step, through any link, unless it has changed since it was read.
func rewrite(path string, move keyMove) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.Mode().Perm()&0o200 == 0 {
		return fmt.Errorf("%s is read-only", path)
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), ".paddock-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temporary.Name())
	_, err = temporary.WriteString(move.after)
	if err := errors.Join(err, temporary.Chmod(info.Mode().Perm()), temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	if now, _ := userfile.Read(path, userfile.Bytes, maxSettingsBytes); string(now) != move.before {
		return fmt.Errorf("%s has just been changed", path)
	}
	return robustio.Rename(temporary.Name(), path)
}
