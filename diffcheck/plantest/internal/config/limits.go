package config

import (
	"regexp"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// HCL's parser and evaluator recurse without a limit, and a stack overflow cannot be recovered.
const (
	// MaxBytes is the size of the largest configuration.
	MaxBytes = 16 << 20

	maxWords     = 1_000_000 // and symbols, each of which takes HCL a few hundred bytes
	maxExponent  = 9_999     // of a number such as 1e9
	maxBrackets  = 500       // open at once
	maxOperators = 2_000     // in one expression: each is a level of its tree, as in !!!a or a ? b : c ? d : e
	maxChain     = 10_000    // references from one block to the next
	maxInstances = 10_000    // of one count or for_each
)

type lexer func(src []byte, filename string, start hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)

func checkLimits(text, filename string, lex lexer) error {
	start := hcl.Range{Filename: filename, Start: hcl.InitialPos}
	if len(text) > MaxBytes {
		return ErrorAt(start, "it is larger than %d MiB", MaxBytes>>20)
	}
	if len(text) > maxWords && countWords(text) > maxWords {
		return ErrorAt(start, "it is too large: the limit is %d words and symbols", maxWords)
	}
	if len(text) <= maxBrackets && !longExponent.MatchString(text) {
		return nil
	}
	tokens, _ := lex([]byte(text), filename, hcl.InitialPos) // the parser reports these errors
	depth := nesting{levels: []level{{endsAtNewline: true}}}
	for _, token := range tokens {
		depth.read(token)
		if token.Type == hclsyntax.TokenNumberLit && longExponent.Match(token.Bytes) {
			return ErrorAt(token.Range, "a number's exponent is over the limit of %d", maxExponent)
		}
		if len(depth.levels)-1 > maxBrackets {
			return ErrorAt(token.Range, "nested more than %d levels deep", maxBrackets)
		}
		if depth.operators > maxOperators {
			return ErrorAt(token.Range, "nested more than %d operators deep", maxOperators)
		}
	}
	return nil
}

var longExponent = regexp.MustCompile(`[eE][-+]?0*[1-9]\d{4}`)

// countWords is about the number of tokens, without the memory that they take.
func countWords(text string) (words int) {
	inWord := false
	for _, r := range text {
		isLetter := r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
		startsWord := isLetter && !inWord
		isSymbol := !isLetter && r != ' ' && r != '\t'
		if startsWord || isSymbol {
			words++
		}
		inWord = isLetter
	}
	return words
}

// nesting follows how deep the tree is at each token.
type nesting struct {
	levels    []level // the file, and each open bracket
	operators int     // in the unfinished expressions of all levels
}

type level struct {
	operators     int
	endsAtNewline bool
	started       bool // it has had a token other than a line break
}

func (n *nesting) read(token hclsyntax.Token) {
	inner := &n.levels[len(n.levels)-1]
	if token.Type == hclsyntax.TokenNewline || token.Type == hclsyntax.TokenComment {
		endsLine := token.Bytes[len(token.Bytes)-1] == '\n'
		if endsLine && inner.endsAtNewline {
			n.endExpression()
		}
		return
	}
	// Braces around a for expression hold one expression, over any number of lines.
	if !inner.started && len(n.levels) > 1 && string(token.Bytes) == "for" {
		inner.endsAtNewline = false
	}
	inner.started = true

	switch token.Type {
	case hclsyntax.TokenComma:
		n.endExpression()
	case hclsyntax.TokenOBrace:
		n.levels = append(n.levels, level{endsAtNewline: true})
	case hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp:
		n.levels = append(n.levels, level{})
	case hclsyntax.TokenOBrack, hclsyntax.TokenTemplateControl: // as in a[i][j], and in %{if} after %{if}
		n.addOperator()
		n.levels = append(n.levels, level{})
	case hclsyntax.TokenCParen, hclsyntax.TokenCBrack, hclsyntax.TokenCBrace, hclsyntax.TokenTemplateSeqEnd:
		if len(n.levels) > 1 {
			n.endExpression()
			n.levels = n.levels[:len(n.levels)-1]
		}
	case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent,
		hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenQuestion, hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual,
		hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq, hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq:
		n.addOperator()
	}
}

func (n *nesting) addOperator() {
	n.levels[len(n.levels)-1].operators++
	n.operators++
}

func (n *nesting) endExpression() {
	inner := &n.levels[len(n.levels)-1]
	n.operators -= inner.operators
	inner.operators = 0
}
