package baseline

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

const (
	magic   = "tfsteady-baseline"
	header1 = magic + " 1"
	header2 = magic + " 2"
)

// String returns the file, comments and all.
func (f *File) String() string {
	var b strings.Builder
	write := func(text string, comments Comments) {
		for _, comment := range comments.Above {
			b.WriteString(comment + "\n")
		}
		if text != "" {
			b.WriteString(strings.TrimSpace(text+" "+comments.Beside) + "\n")
		}
	}
	write(header2, f.Header)
	for _, line := range f.Sorted() {
		write(line.String(), f.Lines[line])
	}
	write("", f.End)
	return b.String()
}

// Parse reads a file. Beside an error it returns the number of the line.
func Parse(content string) (file *File, number int, err error) {
	var comments Comments
	for raw := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content)) {
		number++
		text, comment, hasComment := strings.Cut(raw, "#")
		if hasComment {
			comment = strings.TrimSpace("#" + comment)
		}
		text = strings.Join(strings.Fields(text), " ")
		if text == "" {
			if hasComment {
				comments.Above = append(comments.Above, comment)
			}
			continue
		}

		comments.Beside = comment
		if file == nil {
			file = &File{Header: comments}
			err = checkHeader(text)
		} else {
			err = file.addText(text, comments)
		}
		if err != nil {
			return nil, number, err
		}
		comments = Comments{}
	}
	if file == nil {
		return nil, number + 1, fmt.Errorf("expected %q, found the end of the file", header2)
	}
	file.End = comments
	return file, number, nil
}

func checkHeader(text string) error {
	switch fields := strings.Fields(text); {
	case text == header1 || text == header2:
		return nil
	case len(fields) == 2 && fields[0] == magic:
		return fmt.Errorf("found %q, and this release reads versions 1 and 2: upgrade tfsteady", text)
	}
	return fmt.Errorf("expected %q, found %.200q", header2, text)
}

// lineForm takes any name for a check, since the list of checks grows.
var lineForm = regexp.MustCompile(`^([\w-]+) ([a-z_]+) (\.\S*) (\S+)(?: ([\w.,-]+))?$`)

func (f *File) addText(text string, comments Comments) error {
	fields := lineForm.FindStringSubmatch(text)
	if fields == nil || !kinds[tfmsg.Kind(fields[4])] || (fields[5] != "" && fields[3] != Root) {
		return fmt.Errorf("expected RESOURCE CHECK PATH KIND, found %.200q", text)
	}
	f.Add(Line{Resource: fields[1], Check: diffcheck.Check(fields[2]), Path: fields[3], Kind: tfmsg.Kind(fields[4]), Trigger: fields[5]}, comments)
	return nil
}

var kinds = func() map[tfmsg.Kind]bool {
	all := map[tfmsg.Kind]bool{}
	for _, m := range tfmsg.All() {
		all[m.Kind] = true
	}
	return all
}()
