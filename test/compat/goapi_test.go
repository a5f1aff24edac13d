//go:build linux

package compat

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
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

	var features []string
	for path := range exports {
		if name, ours := strings.CutPrefix(path, module); ours && !private.MatchString(name) {
			pkg, err := compiled.Import(path)
			require.NoError(t, err)
			for _, feature := range featuresOf(pkg) {
				require.NotContains(t, feature, "internal/", "%s shows a type that programs can't name", name)
				features = append(features, name+": "+feature)
			}
		}
	}
	keeps(t, "go.txt", features)
}

func featuresOf(pkg *types.Package) (features []string) {
	for _, name := range pkg.Scope().Names() {
		switch object := pkg.Scope().Lookup(name); {
		case !object.Exported():
		case isA[*types.TypeName](object):
			features = append(features, typeFeatures(pkg, object.Type())...)
		case isA[*types.Const](object):
			features = append(features, fmt.Sprintf("const %s %s = %s", name, spell(pkg, object.Type()), object.(*types.Const).Val().ExactString()))
		default:
			features = append(features, name+" "+spell(pkg, object.Type()))
		}
	}
	return features
}

func isA[T any](value any) bool { _, ok := value.(T); return ok }

// typeFeatures lets a struct gain fields and a type gain methods. An interface is one
// feature, since a new method breaks those who implement it.
func typeFeatures(pkg *types.Package, t types.Type) []string {
	name := spell(pkg, t)
	var features []string
	if fields, ok := t.Underlying().(*types.Struct); ok {
		features = append(features, "type "+name+" struct")
		for i := range fields.NumFields() {
			if field := fields.Field(i); field.Exported() {
				features = append(features, strings.TrimSpace(fmt.Sprintf("%s.%s %s %s", name, field.Name(), spell(pkg, field.Type()), jsonTag.FindString(fields.Tag(i)))))
			}
		}
	} else {
		features = append(features, "type "+name+" "+spell(pkg, t.Underlying()))
	}
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if method.Obj().Exported() {
			features = append(features, name+"."+method.Obj().Name()+" "+spell(pkg, method.Type()))
		}
	}
	return features
}

var (
	jsonTag = regexp.MustCompile(`json:"[^"]*"`)
	// Parameters' names are free to change.
	parameterName = regexp.MustCompile(`(\(|, )[a-z_]\w* ([^(])`)
)

func spell(pkg *types.Package, t types.Type) string {
	return parameterName.ReplaceAllString(strings.ReplaceAll(types.TypeString(t, types.RelativeTo(pkg)), module, ""), "$1$2")
}
