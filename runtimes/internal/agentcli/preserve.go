package agentcli

import (
	"io/fs"
	"os"
	"time"
)

// An original is a settings file as it was before the agent started.
type original struct {
	path, text string
	info       fs.FileInfo
	// link is where the path led, if it was a symbolic link.
	link string
	// rewritten is the agent's version of the text, once that has been seen.
	rewritten string
}

// Preserve is for an agent that rewrites settings files as it reads them. The function
// that it returns puts them back, and may be called again. A file is left alone if it has
// changed in a way that isRewrite doesn't recognise.
func Preserve(paths []string, isRewrite func(before, now string) bool) (restore func()) {
	var originals []*original
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() { // A repository's link may lead to a pipe or a device.
			continue
		}
		if content, err := os.ReadFile(path); err == nil {
			link, _ := os.Readlink(path)
			originals = append(originals, &original{path: path, text: string(content), info: info, link: link})
		}
	}
	return func() {
		for _, o := range originals {
			content, err := os.ReadFile(o.path)
			now := string(content)
			if err != nil || now == o.text {
				continue
			}
			if o.rewritten == "" && isRewrite(o.text, now) {
				o.rewritten = now
			}
			if o.rewritten != "" && now == o.rewritten {
				o.putBack()
			}
		}
	}
}

// putBack ignores errors, since the agent's version of a file works too.
func (o *original) putBack() {
	if link, _ := os.Readlink(o.path); o.link != "" && link == "" { // The agent has put a file in its place.
		temporary := o.path + ".paddock"
		if os.Symlink(o.link, temporary) == nil && os.Rename(temporary, o.path) == nil {
			return
		}
	}
	_ = os.WriteFile(o.path, []byte(o.text), o.info.Mode().Perm())
	_ = os.Chmod(o.path, o.info.Mode().Perm())
	_ = os.Chtimes(o.path, time.Time{}, o.info.ModTime())
}
