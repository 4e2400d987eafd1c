// Command tfsteady finds and explains Terraform's and OpenTofu's consistency errors:
// what changed, why, whose fault it is, and how to fix it.
//
//	tfsteady sweep [FLAGS] BINARY
//	tfsteady explain [-json] [FILE...]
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
  tfsteady sweep [FLAGS] BINARY
  tfsteady explain [-json] [FILE...]
  tfsteady version

sweep looks for inconsistent plans in a provider's binary. It only validates and
plans, with no network and none of your environment.

  -json                   print the report as JSON
  -resources a,b*         sweep only these types
  -shard 2/8              sweep only the second of eight shares, in a CI matrix
  -provider-config FILE   configure the provider with this provider block
  -configs DIR            also start from the resource blocks of these .tf files
  -example KEY=VALUE      a valid value for TYPE.PATH, or for a bare name; repeatable
  -state FILE             also plan updates from this terraform.tfstate; repeatable
  -baseline FILE          accept the findings that this file holds
  -update-baseline        write what is found to that file, and keep other resources' lines
  -seed N                 vary the random part (default 0)
  -budget N               requests for each resource (default 3000)
  -timeout DURATION       time for each resource (default 3m)
  -parallelism N          resources at once, each with its own process (default: up to 4)
  -env KEY=VALUE          give the provider an environment variable; repeatable
  -allow-network          let the provider reach the network; needed outside Linux

explain reads Terraform or OpenTofu output, as it was pasted, and explains each
"inconsistent final plan", "inconsistent result after apply", "invalid plan" or
"diffs didn't match during apply" in it. With no FILE, or -, it reads standard input.

  -json                   print {"findings":[...]} with every finding, in input order

Exit status: 0 for no findings, 1 for findings, 2 for an error. For sweep, tolerated and
accepted findings do not count, and a resource that was not covered does.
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
	case "sweep":
		return t.sweep(args[1:])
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
