package logscan_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/mitchellh/go-wordwrap"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/logscan"
	"github.com/tfsteady/tfsteady/internal/testing/corpus"
)

func scan(t testing.TB, text string) (found []diffcheck.Finding) {
	t.Helper()
	for f, err := range logscan.Scan(strings.NewReader(text)) {
		if err != nil {
			t.Fatal(err)
		}
		found = append(found, f)
	}
	return found
}

func eachLine(f func(i int, line string) string) func(string) string {
	return func(text string) string {
		lines := strings.Split(text, "\n")
		for i, line := range lines {
			lines[i] = f(i, line)
		}
		return strings.Join(lines, "\n")
	}
}

func prefixed(format string) func(string) string {
	return eachLine(func(i int, line string) string {
		return strings.ReplaceAll(format, "NN", fmt.Sprintf("%02d", i%60)) + line
	})
}

func hardWrapped(width int) func(string) string {
	return eachLine(func(_ int, line string) (out string) {
		runes := []rune(line)
		for ; len(runes) > width && !strings.Contains(line, "\x1b"); runes = runes[width:] {
			out += string(runes[:width]) + "\n"
		}
		return out + string(runes)
	})
}

func wordWrapped(width uint) func(string) string {
	return func(text string) string { return wordwrap.WrapString(text, width) }
}

func emphasised(mark string) func(string) string {
	return eachLine(func(_ int, line string) string {
		if strings.TrimSpace(line) == "" {
			return line
		}
		return mark + line + mark
	})
}

const noise = "2026-01-02T03:04:05.678Z [DEBUG] provider.stdio: received EOF: err=\"rpc error: code = Unavailable\"\n"

// forms are the ways in which output reaches a bug report.
var forms = map[string]func(string) string{
	"as it is":        func(s string) string { return s },
	"CRLF":            strings.NewReplacer("\n", "\r\n").Replace,
	"CR":              strings.NewReplacer("\n", "\r").Replace,
	"byte order mark": func(s string) string { return "\ufeff" + s },
	"UTF-16": func(s string) string {
		out, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(s, "\n", "\r\n"))
		return out
	},
	"code page 437": func(s string) string {
		out, _ := charmap.CodePage437.NewDecoder().String(strings.ReplaceAll(s, "\u00a0", " "))
		return out
	},
	"box":            prefixed("│ "),
	"colour":         eachLine(func(_ int, line string) string { return "\x1b[31m│\x1b[0m \x1b[0m\x1b[1m" + line + "\x1b[0m" }),
	"lost escapes":   eachLine(func(_ int, line string) string { return "[31m│[0m [0m" + line + "[0m" }),
	"quoted":         prefixed("> > "),
	"indented":       prefixed("\t    "),
	"commented":      prefixed("# "),
	"GitHub Actions": prefixed("2026-01-02T03:04:NN.1234567Z "),
	"Jenkins":        prefixed("[2026-01-02T03:04:NN.123Z] "),
	"Terragrunt":     prefixed("03:04:NN.123 STDERR [live/vpc] tofu: "),
	"Compose":        prefixed("deploy_1  | "),
	"BuildKit":       prefixed("#12 3.NN "),
	"job name":       prefixed("apply\tRun terraform\t2026-01-02T03:04:NN.1234567Z "),
	"fenced":         func(s string) string { return "It failed:\n\n```console\n" + s + "\n```\n\nAny idea?" },
	"bold":           emphasised("**"),
	"italic":         emphasised("_"),
	"code spans":     emphasised("`"),
	"escaped":        strings.NewReplacer("_", `\_`, "[", `\[`, "]", `\]`, "*", `\*`).Replace,
	"HTML":           html.EscapeString,
	"curly": func(s string) string {
		return strings.NewReplacer(`"`, "”", "'", "’").Replace(regexp.MustCompile(`([\s(\[{])"`).ReplaceAllString(s, "$1“"))
	},
	"wrapped at 40":      wordWrapped(40),
	"wrapped at 72":      wordWrapped(72),
	"terminal of 80":     hardWrapped(80),
	"terminal of 133":    hardWrapped(133),
	"trailing spaces":    eachLine(func(_ int, line string) string { return line + "   " }),
	"no-break spaces":    strings.NewReplacer("  ", "\u00a0 ").Replace,
	"among other output": func(s string) string { return strings.Repeat(noise, 50) + s + "\n" + strings.Repeat(noise, 50) },
	"in JSON": func(s string) string {
		out, _ := json.Marshal(map[string]string{"@level": "error", "stderr": s})
		return string(out)
	},
}

type expectation struct {
	Check                  diffcheck.Check
	Address, Path, Message string
	Cause                  diffcheck.Cause
	Tolerated              bool
}

// compare ignores white space, and what want leaves open.
func compare(want []expectation, truncated bool, found []diffcheck.Finding) string {
	squeeze := func(e expectation) expectation {
		for _, s := range []*string{&e.Address, &e.Path, &e.Message} {
			*s = strings.Join(strings.Fields(*s), "")
		}
		return e
	}
	var wanted, got []expectation
	cut := false
	for _, e := range want {
		wanted = append(wanted, squeeze(e))
	}
	for i, f := range found {
		e := squeeze(expectation{f.Check, f.Address, f.Path, f.Message, f.Cause, f.Tolerated})
		if i < len(want) && (want[i].Message == "" || truncated) {
			e.Message = wanted[i].Message
		}
		if i < len(want) && want[i].Cause == "" {
			e.Cause = ""
		}
		got, cut = append(got, e), cut || f.Truncated
	}
	return cmp.Diff(wanted, got) + cmp.Diff(truncated, cut)
}

func TestPublicReports(t *testing.T) {
	answers, err := filepath.Glob(corpus.Path(t, "*/expected.json"))
	if err != nil || len(answers) == 0 {
		t.Fatal("no folder has an expected.json: ", err)
	}
	for _, file := range answers {
		folder := filepath.Base(filepath.Dir(file))
		t.Run(folder, func(t *testing.T) { checkReports(t, folder) })
	}
}

func checkReports(t *testing.T, folder string) {
	data, err := os.ReadFile(corpus.Path(t, folder+"/expected.json"))
	var reports []struct {
		File      string
		Truncated bool
		Findings  []expectation
	}
	if err := errors.Join(err, json.Unmarshal(data, &reports)); err != nil || len(reports) == 0 {
		t.Fatal(err)
	}
	for _, r := range reports {
		text, err := os.ReadFile(corpus.Path(t, folder+"/"+r.File))
		if err != nil {
			t.Fatal(err)
		}
		for name, form := range forms {
			if d := compare(r.Findings, r.Truncated, scan(t, form(string(text)))); d != "" {
				t.Errorf("%s, %s (-want +got):\n%s", r.File, name, d)
			}
		}
	}
}
