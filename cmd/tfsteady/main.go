// Command tfsteady finds and explains Terraform's and OpenTofu's consistency errors:
// what changed, why, whose fault it is, and how to fix it.
//
//	tfsteady explain [-json] [FILE...]
//	tfsteady sweep [FLAGS] BINARY
//	tfsteady exercise -configs DIR [-apply] [FLAGS] BINARY
//	tfsteady upgrade [FLAGS] OLD NEW
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/mattn/go-isatty"

	"github.com/tfsteady/tfsteady/internal/text"
)

const usage = `Usage:
  tfsteady explain [-json] [FILE...]
  tfsteady sweep [FLAGS] BINARY
  tfsteady exercise -configs DIR [-apply] [FLAGS] BINARY
  tfsteady upgrade [FLAGS] OLD NEW
  tfsteady version

explain   reads Terraform or OpenTofu output, as it was pasted, and explains each
          inconsistent plan or result in it. With no FILE, or -, it reads standard input.
sweep     looks for inconsistent plans in a provider's binary. It never applies.
exercise  applies edits of working configurations against a test API, and checks
          what comes back. It creates and deletes real objects.
upgrade   looks for what a new release breaks for unchanged configurations. It never applies.

For sweep, exercise and upgrade:
  -json                   print the report as JSON
  -configs DIR            working configurations, as .tf files
  -provider-config FILE   configure the provider with this provider block
  -env KEY[=VALUE]        give the provider a variable, or pass on yours; repeatable
  -resources a,b*         only these types
  -shard 2/8              only the second of eight shares, in a CI matrix
  -example KEY=VALUE      a valid value for TYPE.PATH, or for a bare name; repeatable
  -baseline FILE          accept the findings that this file holds
  -update-baseline        write what is found to that file, and keep the other lines
  -doubtful               also explain the findings that rest on a guess
  -budget N               for each resource, requests (default 3000) or applies (300)
  -timeout DURATION       for each resource, or for each apply (default 3m)
  -parallelism N          resources at once (default: up to 4; 1 for exercise)

For sweep and upgrade, which give the provider no network:
  -state FILE             also plan from this terraform.tfstate; repeatable
  -seed N                 vary the random part (default 0)
  -allow-network          let the provider reach the network; needed outside Linux

For exercise:
  -apply                  apply the edits; without it, they are only listed
  -var NAME=VALUE         give a variable its value; repeatable
  -skip TYPE.PATH         leave this attribute or block alone; repeatable
  -import-id TYPE=TEXT    the ID to import (default ${self.id}); repeatable
  -wait DURATION          how long a read may be stale (default 2s)
  -throwaway              allow names without var.unique, on a server that is thrown away
  -journal FILE           holds each object until it is destroyed (default tfsteady-journal.tfstate)
  -clean                  destroy what the journal holds, and do nothing else

Exit status: 0 for no findings, 1 for findings, 2 for an error or for objects left behind.
Tolerated, accepted and doubtful findings do not count, and a resource that was not covered does.
`

const (
	exitNone = iota
	exitFindings
	exitError
)

// terminal is the command's surroundings.
type terminal struct {
	in       io.Reader
	out, err io.Writer
	colour   bool
	// redraws says that a line on err can be written over.
	redraws bool
}

func main() {
	t := terminal{in: os.Stdin, out: os.Stdout, err: os.Stderr, colour: takesColour(os.Stdout)}
	t.redraws = isatty.IsTerminal(os.Stderr.Fd()) && os.Getenv("TERM") != "dumb"
	os.Exit(t.run(os.Args[1:]))
}

func takesColour(out *os.File) bool {
	return isatty.IsTerminal(out.Fd()) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

func (t terminal) fail(err error) int {
	_, _ = fmt.Fprintln(t.err, "tfsteady:", text.Line(err.Error())) // there is nowhere left to report to
	return exitError
}

func (t terminal) print(text string) int {
	if _, err := io.WriteString(t.out, text); err != nil {
		return t.fail(err)
	}
	return exitNone
}

func (t terminal) run(args []string) int {
	if len(args) == 0 {
		_, _ = io.WriteString(t.err, usage)
		return exitError
	}
	switch args[0] {
	case sweep, exercise, upgrade:
		return t.search(args[0], args[1:])
	case "explain":
		return t.explain(args[1:])
	case "-h", "-help", "--help", "help":
		return t.print(usage)
	case "version", "-version", "--version":
		version := "(devel)"
		if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
			version = info.Main.Version
		}
		return t.print("tfsteady " + version + "\n")
	}
	return t.fail(fmt.Errorf("unknown command %q: see tfsteady -h", args[0]))
}

// parse returns the arguments that are no flags. Flags may follow them, up to a "--".
func parse(flags *flag.FlagSet, args []string) (rest []string, _ error) {
	flags.SetOutput(io.Discard)
	for len(args) > 0 {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		n := min(1, flags.NArg())
		if read := len(args) - flags.NArg(); read > 0 && args[read-1] == "--" {
			n = flags.NArg()
		}
		rest = append(rest, flags.Args()[:n]...)
		args = flags.Args()[n:]
	}
	return rest, nil
}

// misused answers an error of parse, which may only be a call for help.
func (t terminal) misused(err error) int {
	if errors.Is(err, flag.ErrHelp) {
		return t.print(usage)
	}
	return t.fail(fmt.Errorf("%w: see tfsteady -h", err))
}
