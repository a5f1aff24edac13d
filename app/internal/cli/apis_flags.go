package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/paddock-app/paddock/app/internal/problem"
	"github.com/paddock-app/paddock/app/internal/saved"
	"github.com/paddock-app/paddock/internal/userfile"
)

// apiFlags are what can be fixed for an API.
type apiFlags struct {
	set                                 *pflag.FlagSet
	baseURL, auth, transform            string
	headers, renames, tags, allow, deny []string
	compact                             bool
}

func registerAPIFlags(cmd *cobra.Command) *apiFlags {
	f := &apiFlags{set: cmd.Flags()}
	f.set.SortFlags = false
	f.set.StringVar(&f.baseURL, "base-url", "", "call this `URL` instead of the document's servers")
	f.set.StringVar(&f.auth, "auth", "",
		"`JSON` such as {\"type\":\"bearer\",\"env\":\"NAME\"}; the other types are header, query and basic")
	f.set.StringArrayVar(&f.headers, "header", nil, "send a header, as `NAME=value`; ${KEY} stands for a secret")
	f.set.StringArrayVar(&f.tags, "tag", nil, "take only operations with this `tag`")
	f.set.StringArrayVar(&f.allow, "allow", nil, "take only names or routes that match this `pattern`")
	f.set.StringArrayVar(&f.deny, "deny", nil, "leave out names or routes that match this `pattern`")
	f.set.StringArrayVar(&f.renames, "rename", nil, "name a tool, as `'METHOD /path=NAME'`")
	f.set.StringVar(&f.transform, "transform", "", "trim responses with this `transform`")
	f.set.BoolVar(&f.compact, "compact", false, "give a model three tools instead of all (default: over 100)")
	completeFlags(cmd, map[string]cobra.CompletionFunc{"transform": completeTransforms})
	return f
}

// apply changes the API by the flags that were given.
func (f *apiFlags) apply(api *saved.API) (err error) {
	for flag, change := range map[string]func(){
		"base-url":  func() { api.BaseURL = strings.TrimSpace(f.baseURL) },
		"auth":      func() { api.Auth = nil },
		"tag":       func() { api.Tags = withoutEmpty(f.tags) },
		"allow":     func() { api.Allow = withoutEmpty(f.allow) },
		"deny":      func() { api.Deny = withoutEmpty(f.deny) },
		"transform": func() { api.ResponseTransform = f.transform },
		"compact":   func() { api.Compact = &f.compact },
	} {
		if f.set.Changed(flag) {
			change()
		}
	}
	if f.auth != "" {
		if err := userfile.Decode(f.auth, &api.Auth); err != nil {
			return problem.Invalidf("--auth: %w", err)
		}
	}
	api.Headers, err = withPairs(api.Headers, f.headers, "--header takes NAME=value", strings.Index)
	if err != nil {
		return err
	}
	api.Rename, err = withPairs(api.Rename, f.renames, "--rename takes 'METHOD /path=NAME'", strings.LastIndex)
	return err
}

// withPairs adds entries that are split at an "=". An empty value removes its key.
func withPairs(
	base map[string]string, entries []string, usage string, find func(text, sign string) int,
) (map[string]string, error) {
	pairs := map[string]string{}
	maps.Copy(pairs, base)
	for _, entry := range entries {
		at := find(entry, "=")
		if at < 0 {
			return nil, problem.Invalidf("%s", usage)
		}
		key := strings.TrimSpace(entry[:at])
		value := strings.TrimSpace(entry[at+1:])
		pairs[key] = value
		if value == "" {
			delete(pairs, key)
		}
	}
	return pairs, nil
}

// withoutEmpty lets an empty flag clear a list.
func withoutEmpty(texts []string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" })
}
