// Package option lets a search speak of its options as data, since the library and the
// command spell them differently.
//
//	need := option.Need{Option: option.Budget}
//	need.Remedy(option.Fields("SweepOptions")) // "raise SweepOptions.Budget"
//	need.Remedy(option.Flags)                  // "raise -budget"
package option

import (
	"cmp"
	"errors"
	"fmt"
)

// The options, by the names of their fields.
const (
	Resources      = "Resources"
	Shard          = "Shard"
	ProviderConfig = "ProviderConfig"
	Examples       = "Examples"
	States         = "States"
	Configs        = "Configs"
	Budget         = "Budget"
	Timeout        = "Timeout"
	Variables      = "Variables"
	Skip           = "Skip"
	ImportIDs      = "ImportIDs"
	Throwaway      = "Throwaway"
	Journal        = "Journal"
	Clean          = "Clean"
	AllowNetwork   = "AllowNetwork"
)

var flags = map[string]string{
	Resources: "-resources", Shard: "-shard", ProviderConfig: "-provider-config", Examples: "-example", States: "-state",
	Configs: "-configs", Budget: "-budget", Timeout: "-timeout", Variables: "-var", Skip: "-skip", ImportIDs: "-import-id",
	Throwaway: "-throwaway", Journal: "-journal", Clean: "-clean", AllowNetwork: "-allow-network",
}

// A Spelling names an option, and one of its keys if that is not empty.
type Spelling func(option, key string) string

// Flags is the command's spelling.
func Flags(option, key string) string {
	if key == "" {
		return flags[option]
	}
	return flags[option] + " " + key
}

// Fields is the library's spelling, for the options struct of this name.
func Fields(structName string) Spelling {
	return func(option, key string) string {
		switch {
		case option == AllowNetwork:
			return "plantest.AllowNetwork()"
		case option == ProviderConfig:
			return option
		case key == "":
			return structName + "." + option
		}
		return fmt.Sprintf("%s.%s[%q]", structName, option, key)
	}
}

// A Need is the option that would let a search go further.
type Need struct{ Option, Key string }

// Remedy is empty for the zero Need.
func (n Need) Remedy(spell Spelling) string {
	switch n.Option {
	case "":
		return ""
	case Budget, Timeout:
		return "raise " + spell(n.Option, "")
	case Configs:
		return "give a working block in " + spell(Configs, "") + ", or a value in " + spell(Examples, n.Key)
	case States:
		return "give a real state in " + spell(States, "")
	case AllowNetwork:
		return "to run it all the same, pass " + spell(n.Option, "")
	case Throwaway:
		return "use ${var.unique}, or pass " + spell(n.Option, "") + " for a server that is thrown away"
	case Clean:
		return "destroy what it holds with " + spell(n.Option, "")
	}
	return "set " + spell(n.Option, n.Key)
}

// After returns why, and then the remedy if there is one.
func (n Need) After(why string, spell Spelling) string {
	if n.Option == "" {
		return why
	}
	return why + "; " + n.Remedy(spell)
}

// An Error is about an option: its value is wrong or, if Needed is set, giving it would help.
type Error struct {
	Need
	Needed bool
	// Line and Column lie in the option's text, if they are set.
	Line, Column int
	Err          error
	// Struct has the option. The default is SweepOptions.
	Struct string
}

// Invalid says what is wrong with an option's value.
func Invalid(option, key string, err error) error {
	return &Error{Need: Need{Option: option, Key: key}, Err: err}
}

// Needs adds to an error the option that would help.
func Needs(option, key string, err error) error {
	return &Error{Need: Need{Option: option, Key: key}, Needed: true, Err: err}
}

func (e *Error) Error() string { return e.Text(Fields(cmp.Or(e.Struct, "SweepOptions"))) }

func (e *Error) Unwrap() error { return e.Err }

// Text is the error in one spelling.
func (e *Error) Text(spell Spelling) string {
	switch {
	case e.Needed:
		return e.After(e.Err.Error(), spell)
	case e.Line > 0:
		return fmt.Sprintf("%s:%d,%d: %v", spell(e.Option, e.Key), e.Line, e.Column, e.Err)
	}
	return spell(e.Option, e.Key) + ": " + e.Err.Error()
}

// Split returns the errors that err joins. One that wraps an [Error] gives way to it.
func Split(err error) (parts []error) {
	switch outer := err.(type) { //nolint:errorlint // It is the outermost of each branch that counts.
	case nil:
		return nil
	case *Error:
		return []error{err}
	case interface{ Unwrap() []error }:
		if !errors.As(err, new(*Error)) {
			break
		}
		for _, inner := range outer.Unwrap() {
			parts = append(parts, Split(inner)...)
		}
		return parts
	case interface{ Unwrap() error }:
		if errors.As(err, new(*Error)) {
			return Split(outer.Unwrap())
		}
	}
	return []error{err}
}
