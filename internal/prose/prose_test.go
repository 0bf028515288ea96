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
