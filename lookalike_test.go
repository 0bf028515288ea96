package tms_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/tms/tms"
)

func TestStringsThatNearlyJoinGetAWarning(t *testing.T) {
	warnings := func(rules string, users ...string) (texts []string) {
		var records strings.Builder
		for _, user := range users {
			records.WriteString(`{"user": ` + strconv.QuoteToASCII(user) + "}\n")
		}
		for _, w := range must(must(tms.New(tms.Options{})).Load(t.Context(), tms.Text("rules.edn", rules), tms.Text("users.json", records.String()))).Warnings {
			texts = append(texts, w.Position.Source+":"+strconv.Itoa(w.Position.Line)+" "+w.Message)
		}
		return texts
	}
	const denyList = `(suspended "Zoé Li") (suspended "cy") (implies (and (:user _ ?u) (unknown (suspended ?u))) (canRead ?u))`
	for _, rules := range []string{denyList, `(implies (:user ?e "Zoé Li") (denied ?e))`} {
		for _, user := range []string{"Zoe\u0301 Li", "Zoé\u00a0Li", " Zoé Li ", "ZOÉ LI", "Zoé Li.", "Ｚoé Li", "Zoé Li\u200b"} {
			if got := warnings(rules, "bo", user); len(got) != 1 || !strings.HasPrefix(got[0], "users.json:2 ") || !strings.Contains(got[0], `with "Zo<U+00E9> Li" at rules.edn:1`) {
				t.Errorf("%+q gives %q", user, got)
			}
		}
		same(t, warnings(rules, "bo", "Zoe Li"), nil)
		same(t, len(warnings(rules, "Zoé Li", "ZOÉ LI")), 1)
	}
	same(t, warnings(denyList+`(suspended "CY")`, "cy", "CY"), nil)
}
