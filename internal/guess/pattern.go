package guess

import (
	"regexp/syntax"
	"strings"
)

// matching returns two short strings that the regular expression should match.
func matching(expr string) []string {
	re, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil
	}
	var first, second strings.Builder
	write(&first, re, "a1A")
	write(&second, re, "b2B")
	return []string{first.String(), second.String()}
}

func write(b *strings.Builder, re *syntax.Regexp, preferred string) {
	switch re.Op {
	case syntax.OpLiteral:
		b.WriteString(string(re.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		b.WriteByte(preferred[0])
	case syntax.OpCharClass:
		b.WriteRune(fromClass(re.Rune, preferred))
	case syntax.OpAlternate:
		write(b, re.Sub[0], preferred)
	default:
		times := 1
		if re.Op == syntax.OpRepeat {
			times = re.Min
		}
		for range times {
			for _, sub := range re.Sub {
				write(b, sub, preferred)
			}
		}
	}
}

// fromClass picks from ranges, given as pairs of bounds.
func fromClass(ranges []rune, preferred string) rune {
	for _, r := range preferred {
		for i := 0; i < len(ranges); i += 2 {
			if ranges[i] <= r && r <= ranges[i+1] {
				return r
			}
		}
	}
	if len(ranges) == 0 {
		return 'a'
	}
	return ranges[0]
}
