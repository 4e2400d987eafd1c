package guess_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfsteady/tfsteady/internal/guess"
)

func TestLikeliestComeFirst(t *testing.T) {
	for _, tc := range []struct{ got, want []string }{
		{guess.Strings("source_cidr"), []string{"10.0.1.0/24", "10.0.2.0/24"}},
		{guess.Strings("secret_name"), []string{"secret-name-1", "secret-name-2", "secret_name_1"}},
		{guess.StringsIn(`expected a to be one of ["x y" "z"], got b`), []string{"x y", "z"}},
		{guess.StringsIn("expected a to be one of [x z], got b"), []string{"x", "z"}},
		{guess.StringsIn(`must match regular expression '^v\d{2}(x|yy)+$'`), []string{"v11x", "v22x"}},
		{guess.StringsIn("length should lie between 20 and 30"), []string{strings.Repeat("a", 20)}},
		{guess.NumbersIn("in the range (5 - 9)"), []string{"5", "9", "6", "4"}},
	} {
		if !slices.Equal(tc.got[:min(len(tc.got), len(tc.want))], tc.want) {
			t.Errorf("got %q, want it to start with %q", tc.got, tc.want)
		}
	}
}
