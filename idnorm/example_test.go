package idnorm_test

import (
	"fmt"

	"github.com/tfsteady/tfsteady/idnorm"
)

func ExampleEqual() {
	fmt.Println(idnorm.Equal("my-rg", "MY-RG"), idnorm.Equal("stra\u00dfe", "STRASSE"))
	// Output: true false
}

func ExampleKey() {
	spellings := map[string]string{idnorm.Key("Alice"): "Alice"}
	fmt.Println(spellings[idnorm.Key("ALICE")])
	// Output: Alice
}

func ExamplePreserve() {
	fmt.Println(idnorm.Preserve("my-rg", "MY-RG"), idnorm.Preserve("my-rg", "OTHER"))
	// Output: my-rg OTHER
}

func ExampleJoin() {
	fmt.Println(idnorm.Join(",", "al", "https://h/x,y"))
	fmt.Println(idnorm.Join(",", "cn=al,dc=corp", "read"))
	// Output:
	// al,https://h/x,y <nil>
	// cn=al~1dc=corp~~read <nil>
}

func ExampleSplit() {
	for _, id := range []string{"al,https://h/x,y", "cn=al~1dc=corp~~read", "al"} {
		parts, err := idnorm.Split(id, ",", 2)
		fmt.Printf("%q %v\n", parts, err)
	}
	// Output:
	// ["al" "https://h/x,y"] <nil>
	// ["cn=al,dc=corp" "read"] <nil>
	// [] idnorm: ID "al": expected 2 parts separated by ",", found 1
}

func ExampleNewTemplate() {
	t, _ := idnorm.NewTemplate("/groups/{group}/serverFarms/{name}")
	fmt.Println(t.Format("shop", "Plan"))
	fmt.Println(t.Parse("/groups/shop/serverfarms/Plan"))
	fmt.Println(t.Parse("/groups/shop/sites/Plan"))
	// Output:
	// /groups/shop/serverFarms/Plan <nil>
	// [shop Plan] <nil>
	// [] idnorm: ID "/groups/shop/sites/Plan" is not of the form /groups/{group}/serverFarms/{name}: expected "serverFarms", found "sites"
}

func ExampleCaseless() {
	t, _ := idnorm.NewTemplate("/groups/{group}/keys/{key}", idnorm.Caseless("group"))
	fmt.Println(t.Equal("/groups/shop/keys/k", "/Groups/SHOP/keys/k"), t.Equal("/groups/shop/keys/k", "/groups/shop/keys/K"))
	// Output: true false
}

func ExampleCompare() {
	t, _ := idnorm.NewTemplate("https://compute/{version}/disks/{disk}", idnorm.Compare("version", func(_, _ string) bool { return true }))
	fmt.Println(t.Preserve("https://compute/beta/disks/d", "https://compute/v1/disks/d"))
	// Output: https://compute/beta/disks/d
}
