//go:build linux

package compat

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/paddock-app/paddock/test/internal/machine"
)

const module = "github.com/paddock-app/paddock/"

var private = regexp.MustCompile(`(^|/)(internal|test|node_modules)(/|$)`)

func TestTheGoAPIOnlyGrows(t *testing.T) {
	t.Parallel()
	list := exec.Command("go", "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}", "./app/...", "./examples", "./runtimes/...", "./sandbox/...", "./store/...")
	list.Dir, list.Stderr = machine.Checkout(), os.Stderr
	out, err := list.Output()
	require.NoError(t, err)
	exports := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[path] = file
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })

	api := goAPI{shown: readManual(t), promised: map[types.Object]bool{}, today: features{}}
	for path := range exports {
		if name, ours := strings.CutPrefix(path, module); ours && !private.MatchString(name) {
			pkg, err := compiled.Import(path)
			require.NoError(t, err)
			for _, name := range pkg.Scope().Names() {
				if object := pkg.Scope().Lookup(name); object.Exported() {
					api.objects = append(api.objects, object)
				}
			}
		}
	}
	// Each round may promise types, whose members and constants the next one then finds.
	for count := -1; count < len(api.promised); {
		count = len(api.promised)
		for _, object := range api.objects {
			api.add(object)
		}
	}
	for line, shown := range api.today {
		require.False(t, shown && strings.Contains(line, "internal/"), "programs can't name a type in %s", line)
	}
	keeps(t, "go.txt", api.today)
}

// goAPI finds what the manual promises: each package.Name that it shows, the types that those
// take and return, and of these types the methods that it calls, and the fields and constants
// that it shows by their Go names or in their JSON form.
type goAPI struct {
	shown    manual
	objects  []types.Object
	promised map[types.Object]bool
	today    features
}

func (a *goAPI) add(object types.Object) {
	pkg, name := object.Pkg(), object.Name()
	shown := a.promised[object] || a.shown[pkg.Name()+"."+name]
	switch object := object.(type) {
	case *types.TypeName:
		a.addType(object, shown || a.isEventBody(object))
	case *types.Const:
		value := object.Val().ExactString()
		if named, ok := object.Type().(*types.Named); ok && named.Obj().Pkg() == pkg && a.promised[named.Obj()] {
			shown = shown || a.shown[name] || a.shown[strings.Trim(value, `"`)]
		}
		a.note(pkg, "const "+name+" = "+value, object.Type(), shown)
	default:
		a.note(pkg, name, object.Type(), shown)
	}
}

var wordStart = regexp.MustCompile(`\B[A-Z]`)

// isEventBody reports whether the manual shows the type as an event, such as text_delta.
func (a *goAPI) isEventBody(object *types.TypeName) bool {
	body := object.Pkg().Scope().Lookup("Body")
	if body == nil || !a.promised[body] || !types.AssignableTo(object.Type(), body.Type()) {
		return false
	}
	return a.shown[strings.ToLower(wordStart.ReplaceAllString(object.Name(), "_$0"))]
}

// addType lets a struct gain fields and a type gain methods. An interface is one
// feature, since a new method breaks those who implement it.
func (a *goAPI) addType(object *types.TypeName, shown bool) {
	pkg, name, t := object.Pkg(), object.Name(), object.Type()
	if shown {
		a.promised[object] = true
	}
	if fields, ok := t.Underlying().(*types.Struct); ok {
		a.today[prefix(pkg)+"type "+name+" struct"] = shown
		for i := range fields.NumFields() {
			if field := fields.Field(i); field.Exported() {
				key, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ",")
				label := name + "." + field.Name()
				if key != "" && key != "-" {
					label += " (" + key + ")"
				}
				isShown := a.shown[field.Name()] || a.shown[key] && key != "-" || field.Embedded()
				a.note(pkg, label, field.Type(), shown && isShown)
			}
		}
	} else {
		a.note(pkg, "type "+name, t.Underlying(), shown)
	}
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if method.Obj().Exported() {
			selector := "." + method.Obj().Name()
			a.note(pkg, name+selector, method.Type(), shown && a.shown[selector+"("])
		}
	}
}

// note records a feature. If it is shown, it promises the types that it names too.
func (a *goAPI) note(pkg *types.Package, label string, t types.Type, shown bool) {
	a.today[prefix(pkg)+label+" "+spell(pkg, t)] = shown
	if !shown {
		return
	}
	named := qualifiedName.FindAllString(types.TypeString(t, nil), -1)
	for _, object := range a.objects {
		if slices.Contains(named, object.Pkg().Path()+"."+object.Name()) {
			a.promised[object] = true
		}
	}
}

func prefix(pkg *types.Package) string { return strings.TrimPrefix(pkg.Path(), module) + ": " }

var (
	qualifiedName = regexp.MustCompile(regexp.QuoteMeta(module) + `[\w/]+\.\w+`)
	// Parameters' names are free to change.
	parameterName = regexp.MustCompile(`(\(|, )[a-z_]\w* ([^(])`)
)

func spell(pkg *types.Package, t types.Type) string {
	return parameterName.ReplaceAllString(strings.ReplaceAll(types.TypeString(t, types.RelativeTo(pkg)), module, ""), "$1$2")
}
