package filesearch

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A file is a path, prepared for matching.
type file struct {
	path    string
	folded  string // In lower case, with the same offsets as path.
	letters uint64
	name    int // Where the last element starts.
}

func newFile(path string, name int) file {
	folded := fold(path)
	return file{path: path, folded: folded, letters: lettersOf(folded), name: name}
}

func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if lower := unicode.ToLower(r); utf8.RuneLen(lower) == utf8.RuneLen(r) {
			return lower
		}
		return r
	}, text)
}

// lettersOf returns a set of text's bytes, which rules out most paths in one comparison.
func lettersOf(text string) (set uint64) {
	for i := range len(text) {
		set |= 1 << (text[i] % 61)
	}
	return set
}

type match struct {
	file  *file
	score int
}

func compareMatches(a, b match) int {
	if a.score != b.score {
		return b.score - a.score
	}
	if len(a.file.path) != len(b.file.path) {
		return len(a.file.path) - len(b.file.path)
	}
	return cmp.Compare(a.file.path, b.file.path)
}

// rank returns the best paths that match every word of the query.
func rank(folders [][]file, query string, limit int) []string {
	query = strings.TrimPrefix(strings.ReplaceAll(fold(query), `\`, "/"), "./")
	texts := strings.Fields(query)
	if len(texts) == 0 || limit <= 0 {
		return firstPaths(folders, limit)
	}
	// A long query that every path matches takes 40 ms of CPU time among 100,000.
	shares := make([][]match, min(runtime.GOMAXPROCS(0), 4))
	var ranking sync.WaitGroup
	for i := range shares {
		share := folders[i*len(folders)/len(shares) : (i+1)*len(folders)/len(shares)]
		ranking.Go(func() { shares[i] = bestMatches(share, texts, limit) })
	}
	ranking.Wait()
	best := slices.Concat(shares...)
	slices.SortFunc(best, compareMatches)
	paths := make([]string, min(len(best), limit))
	for i := range paths {
		paths[i] = best[i].file.path
	}
	return paths
}

func bestMatches(folders [][]file, texts []string, limit int) (best []match) {
	var words []word
	for _, text := range texts {
		words = append(words, newWord(text))
	}
	letters := lettersOf(strings.Join(texts, ""))
	for _, files := range folders {
		for i := range files {
			f := &files[i]
			if f.letters&letters != letters {
				continue
			}
			m := match{file: f, score: scoreAll(words, f)}
			if m.score == 0 || len(best) == limit && compareMatches(m, best[limit-1]) > 0 {
				continue
			}
			at, _ := slices.BinarySearchFunc(best, m, compareMatches)
			best = slices.Insert(best[:min(len(best), limit-1)], at, m)
		}
	}
	return best
}

// firstPaths returns the shallowest paths, without the hidden ones.
func firstPaths(folders [][]file, limit int) []string {
	paths := []string{}
	for _, files := range folders {
		for _, f := range files {
			if len(paths) >= limit {
				return paths
			}
			if f.path[0] != '.' && !strings.Contains(f.path, "/.") {
				paths = append(paths, f.path)
			}
		}
	}
	return paths
}

func scoreAll(words []word, f *file) (total int) {
	for i := range words {
		score := words[i].score(f)
		if score == 0 {
			return 0
		}
		total += score
	}
	return total
}
