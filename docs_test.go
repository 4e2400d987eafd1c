package tfsteady_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const (
	sdk       = "github.com/hashicorp/terraform-plugin-sdk/v2/"
	framework = "github.com/hashicorp/terraform-plugin-framework/"
)

var public = strings.Fields(`hashing hashing/hashtest tags tags/sdktags tags/fwtags idnorm idnorm/sdkid idnorm/fwid
	diffcheck diffcheck/sdkdiff diffcheck/sdkguard diffcheck/fwguard diffcheck/logscan diffcheck/plantest`)

// importPath gives the package that the docs mean by a name; any other is in the standard library.
func importPath(name string) string {
	aliases := map[string]string{
		"fwschema": framework + "resource/schema", "providerschema": framework + "provider/schema", "tfjson": "github.com/hashicorp/terraform-json",
	}
	for _, p := range public {
		aliases[path.Base(p)] = module + "/" + p
	}
	for _, p := range []string{
		sdk + "helper/schema", sdk + "helper/customdiff", sdk + "diag", sdk + "terraform", sdk + "plugin",
		framework + "resource", framework + "provider", framework + "providerserver", framework + "types", framework + "path",
		framework + "resource/schema/planmodifier", framework + "resource/schema/stringplanmodifier", framework + "resource/schema/stringdefault",
		"github.com/hashicorp/terraform-plugin-go/tfprotov5", "github.com/hashicorp/terraform-plugin-go/tfprotov6",
		"github.com/hashicorp/terraform-plugin-mux/tf5muxserver", "github.com/hashicorp/terraform-plugin-mux/tf6muxserver",
		"github.com/zclconf/go-cty/cty", "github.com/google/go-cmp/cmp", "pgregory.net/rapid",
	} {
		aliases[path.Base(p)] = p
	}
	if p, ok := aliases[name]; ok {
		return p
	}
	return name
}

func pages(t *testing.T) map[string]string {
	names, err := filepath.Glob("docs/*.md")
	check(t, err)
	texts := map[string]string{}
	for _, name := range append(names, "README.md", "CHANGELOG.md", "SECURITY.md") {
		text, err := os.ReadFile(name)
		check(t, err)
		texts[filepath.ToSlash(name)] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return texts
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// TestDocsCompile builds the Go blocks of each page as one file.
func TestDocsCompile(t *testing.T) {
	dir, overlay, packages := t.TempDir(), map[string]string{}, []string{}
	for name, text := range pages(t) {
		var code string
		for _, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(text, -1) {
			code += block[1]
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, "package page\n"+code, 0)
		check(t, err)
		imports := map[string]bool{}
		ast.Inspect(file, func(n ast.Node) bool {
			if selector, ok := n.(*ast.SelectorExpr); ok {
				if id, ok := selector.X.(*ast.Ident); ok && id.Obj == nil {
					imports[id.Name] = true
				}
			}
			return true
		})
		for name := range imports {
			code = fmt.Sprintf("import %s %q\n", name, importPath(name)) + code
		}
		page := strings.TrimSuffix(path.Base(name), ".md")
		check(t, os.WriteFile(filepath.Join(dir, page+".go"), []byte("package page\n"+code), 0o600))
		overlay[filepath.Join("docs", page, "page.go")], packages = filepath.Join(dir, page+".go"), append(packages, "./docs/"+page)
	}
	data, err := json.Marshal(map[string]map[string]string{"Replace": overlay})
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "overlay.json"), data, 0o600))
	build := exec.CommandContext(t.Context(), "go", append([]string{"build", "-overlay", filepath.Join(dir, "overlay.json")}, packages...)...)
	if out, err := build.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// TestDocsNameWhatExists covers the prose, the links and the remedies.
func TestDocsNameWhatExists(t *testing.T) {
	declared, packages := map[string]bool{}, []string{}
	for _, p := range public {
		files, err := filepath.Glob(p + "/*.go")
		check(t, err)
		for _, name := range files {
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
			check(t, err)
			for id := range file.Scope.Objects {
				declared[file.Name.Name+"."+id] = true
			}
		}
		packages = append(packages, path.Base(p))
	}
	texts := pages(t)
	advice, err := os.ReadFile("diffcheck/remedies.go")
	check(t, err)
	texts["diffcheck/remedies.go"] = string(advice)
	for name, text := range texts {
		for _, m := range regexp.MustCompile(`(?:^|[^.\w])((?:`+strings.Join(packages, "|")+`)\.[A-Z]\w*)`).FindAllStringSubmatch(text, -1) {
			if !declared[m[1]] {
				t.Errorf("%s names %s", name, m[1])
			}
		}
		if strings.HasSuffix(name, ".md") {
			checkLinks(t, name, texts)
		}
	}
}

func checkLinks(t *testing.T, name string, texts map[string]string) {
	for _, m := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(texts[name], -1) {
		target := path.Join(path.Dir(name), cmp.Or(m[1], path.Base(name)))
		heading := regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(m[2], "-", "[ -]") + `\??$`)
		if _, err := os.Stat(target); err != nil || (m[2] != "" && !heading.MatchString(texts[target])) {
			t.Errorf("%s links to %s", name, m[0])
		}
	}
}
