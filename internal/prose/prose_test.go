package prose

import "testing"

func TestCount(t *testing.T) {
	for got, want := range map[string]string{
		Count(0, "row"):               "0 rows",
		Count(1, "entity"):            "1 entity",
		Count(2, "entity"):            "2 entities",
		Count(1200, "more match"):     "1,200 more matches",
		Count(int64(1<<32+1), "fact"): "4,294,967,297 facts",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestListsAndPlaces(t *testing.T) {
	for got, want := range map[string]string{
		And(nil, 0):                      "",
		And([]string{"a"}, 0):            "a",
		And([]string{"a", "b"}, 1200):    "a, b and 1,200 more",
		Or([]string{"a", "b", "c"}, 0):   "a, b or c",
		string(AppendPlace(nil, "f", 0)): "f",
		string(AppendPlace(nil, "f", 7)): "f:7",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
