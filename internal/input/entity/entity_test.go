package entity

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms/internal/lang/edn"
)

func TestTableAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	hashes := []uint64{0, 1, 1 << 32} // some share a slot, and some the bits that a slot keeps
	for range 5000 {
		hash := random.Uint64()
		hashes = append(hashes, hash, hash^1, hash^1<<63)
	}
	var got table[int]
	want := map[uint64]int{}
	for range 40000 {
		hash := hashes[random.IntN(len(hashes))]
		if got.get(hash) != want[hash] {
			t.Fatalf("%x has %d, and should have %d", hash, got.get(hash), want[hash])
		}
		*got.at(hash)++
		want[hash]++
	}
	if int(got.used) != len(want) {
		t.Errorf("%d entries for %d hashes", got.used, len(want))
	}
}

func parse(t *testing.T, text string) []edn.Value {
	t.Helper()
	values, err := edn.Parse(text, edn.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func TestEditLogAmendsWhatWasCommitted(t *testing.T) {
	log := editLog{batch: &edn.Batch{Forms: parse(t, "(:a x 1) (:a y 1) (:b x 2) (retract (:a x 1)) (retract (:a z 1)) (set/default (:a x 3))")}}
	names := parse(t, "w z 1 x")
	committed := []Fact{{Entity: names[0], Value: names[2]}, {Entity: names[1], Value: names[2]}}
	for want, facts := range map[string][]Fact{
		"w 1, y 1": log.amend(committed, ":a", nil, &names[2]),
		"x 3":      log.amend(nil, ":a", &names[3], nil),
		"x 3, y 1": log.amend(nil, ":a", nil, nil),
	} {
		var got []string
		for _, f := range facts {
			got = append(got, f.Entity.String()+" "+f.Value.String())
		}
		if slices.Sort(got); strings.Join(got, ", ") != want {
			t.Errorf("gives %v; want %s", got, want)
		}
	}
}

func TestEachOccurrenceHasItsOwnName(t *testing.T) {
	var scope Scope
	content := digestOf([]byte(":a 1 "))
	namesIn := func(source string) (names []digest) {
		n := namer{input: scope.newInput(Options{Source: source})}
		for range 2 {
			name := content
			if other := n.claim(occurrence{content: &content}); other != nil {
				name = *other
			}
			names = append(names, name)
		}
		return names
	}
	a, b, again := namesIn("a.json"), namesIn("b.json"), namesIn("./a.json")
	if want := []digest{content, content.with("2")}; !slices.Equal(a, want) || !slices.Equal(again, want) {
		t.Errorf("the first source has %x, and then %x; want %x", a, again, want)
	}
	if want := []digest{content.with(""), content.with("").with("2")}; !slices.Equal(b, want) {
		t.Errorf("the second source has %x; want %x", b, want)
	}
}
