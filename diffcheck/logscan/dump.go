package logscan

import (
	"strconv"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
)

const (
	dumpStart = "terraform.InstanceDiff{"
	attrStart = "terraform.ResourceAttrDiff{"
)

// dump reads an InstanceDiff of any release. A wrapped line may have lost a space,
// so spellings gives texts that differ only in spaces one form.
func (r *reader) dump(spellings map[string]string) *diffcheck.Diff {
	d := &diffcheck.Diff{Attributes: map[string]diffcheck.AttrDiff{}}
	if r.accept("<nil>") {
		return d
	}
	str := func(from, to int) string {
		s := strings.ReplaceAll(r.between(from, to), "\n", "")
		s = strings.TrimSuffix(strings.TrimPrefix(s, `"`), `"`)
		if _, ok := spellings[withoutSpaces(s)]; !ok {
			spellings[withoutSpaces(s)] = s
		}
		return spellings[withoutSpaces(s)]
	}
	r.expect(dumpStart)
	r.fields(map[string]*bool{"Destroy": &d.Destroy, "DestroyTainted": &d.DestroyTainted}, func(name string) {
		if name != "Attributes" || !r.accept("map[string]terraform.ResourceAttrDiff{") {
			r.skip()
			return
		}
		for r.err == nil && !r.accept("}") {
			r.accept(",")
			key := str(r.quoted())
			if r.expect(":"); r.accept("(terraform.ResourceAttrDiff)(nil)") {
				continue
			}
			var a diffcheck.AttrDiff
			r.accept("&")
			r.expect(attrStart)
			r.fields(map[string]*bool{"NewComputed": &a.NewComputed, "NewRemoved": &a.NewRemoved, "RequiresNew": &a.RequiresNew, "Sensitive": &a.Sensitive}, func(name string) {
				switch name {
				case "Old":
					a.Old = str(r.stringUntil(",New:", ",New:", attrStart))
				case "New":
					a.New = str(r.stringUntil(",NewComputed:", ",NewComputed:", attrStart))
				case "NewExtra":
					if r.has(r.at, `"`) {
						r.stringUntil(",RequiresNew:", ",RequiresNew:", attrStart)
					}
					r.skip()
				default:
					r.skip()
				}
			})
			d.Attributes[key] = a
		}
	})
	return d
}

// fields reads a struct up to its closing brace. other reads each field that is not a flag.
func (r *reader) fields(flags map[string]*bool, other func(name string)) {
	for r.err == nil && !r.accept("}") {
		r.accept(",")
		name := r.name()
		r.expect(":")
		flag := flags[name]
		if flag == nil {
			other(name)
			continue
		}
		*flag = r.has(r.at, "t")
		r.expect(strconv.FormatBool(*flag))
	}
}
