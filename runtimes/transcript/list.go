package transcript

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
)

// An Agent is a tool whose own history can be read. It need not be one that Paddock can run.
type Agent struct {
	// ID is what its sessions have as their runtime. It is stored, so it never changes.
	ID   string
	Name string
	// MayLackTokens is set where a session without usage has unknown tokens, and not none.
	MayLackTokens bool
	Reader
}

// Homes says where to look for transcripts.
type Homes struct {
	// Environ leads to the user's own home.
	Environ []string
	// Projects are folders in which an agent may keep transcripts.
	Projects []string
	// Accounts are made by [AccountAt].
	Accounts []Place
	// Others are more home folders. Their sessions can't be resumed natively.
	Others []string
	// ConfigFolders are like Others, but are an agent's own folder, such as a copy of ~/.claude.
	ConfigFolders []string
}

// Places returns the user's own first, with some more projects.
func (h Homes) Places(moreProjects []string) []Place {
	places := []Place{{Environ: h.Environ, Projects: slices.Concat(moreProjects, h.Projects)}}
	places = append(places, h.Accounts...)
	for _, home := range h.Others {
		places = append(places, HomeAt(home))
	}
	for _, dir := range h.ConfigFolders {
		places = append(places, ConfigAt(dir))
	}
	return places
}

// Among leaves out the places that belong to other agents.
func (a Agent) Among(places []Place) []Place {
	isOthers := func(place Place) bool { return place.Agent != "" && place.Agent != a.ID }
	return slices.DeleteFunc(slices.Clone(places), isOthers)
}

// List returns one file for each source, and apart from them the further copies. The first
// place has priority, and within a place the file that was changed last. Only sources in the
// first place or an account's are resumable. With an error, it lists those that it could.
func List(ctx context.Context, reader Reader, places []Place) (sources, copies []Source, failed error) {
	index := map[string]int{}
	for i, place := range places {
		var found []Source
		failed = errors.Join(failed, Safely(func() (err error) {
			found, err = reader.Sources(ctx, place)
			return err
		}))
		firstOfPlace := len(sources)
		for _, source := range found {
			source.Resumable = source.Resumable && (i == 0 || place.Account != "")
			source.Account = place.Account
			at, seen := index[source.Name]
			isListed := seen && sources[at].Path == source.Path
			if source.HasLocalName && i > 0 && place.Account == "" && !isListed {
				source.HomeSuffix = place.suffix()
				source.Name += source.HomeSuffix
				at, seen = index[source.Name]
			}
			switch {
			case !seen:
				index[source.Name] = len(sources)
				sources = append(sources, source)
			case sources[at].Path == source.Path: // The environment may name an account's folder.
				sources[at].Account = cmp.Or(sources[at].Account, source.Account)
			case at >= firstOfPlace && source.Stamp.Modified > sources[at].Stamp.Modified:
				copies = append(copies, sources[at])
				sources[at] = source
			default:
				copies = append(copies, source)
			}
		}
	}
	return sources, copies, failed
}

// suffix is short, and differs between homes.
func (p Place) suffix() string {
	return fmt.Sprintf("-%08x", crc32.ChecksumIEEE([]byte(strings.Join(p.Environ, "\x00"))))
}

// PatternsIn returns what to [Watch] for the agent's transcripts in some places.
func (a Agent) PatternsIn(places []Place) (patterns []Pattern) {
	for _, place := range a.Among(places) {
		_ = Safely(func() error { // An import lists the same files, and reports it.
			patterns = append(patterns, a.Patterns(place)...)
			return nil
		})
	}
	return patterns
}
