package nearmiss

import (
	"slices"
	"strings"
	"testing"
)

func finds(name, among string) bool {
	return len(newIndex(slices.Values([]string{among})).near(name)) > 0
}

func TestWhichNamesAreNear(t *testing.T) {
	for want, pairs := range map[bool]string{
		true: `in-cidr in-cidr?  inCidr in-cidr?  in_cidr? in-cidr?  in-cdir? in-cidr?  ok ok?  isa isA  Bird bird  :banned banned
			brid bird  ibrd bird  user users  vip vips  suspnded suspended  suspendedd suspended  suspanded suspended  suspendes suspended
			authorised authorized  edge1 edge_1  suspnded2 suspended2  gespert gesperrt  geprüft gepruft`,
		false: `p q  p P  p p1  ab ba  bird bird  edge1 edge2  edge edge2  edge12 edge21  level10 level1  r1_1 r11  zoneA zoneB  zone-a zone-b
			source sourceB  path path*  path path'  blocked locked  hired fired  sending pending  role rule  car card  male female
			valid invalid  employee employer  reviewed reviewer  minReplicas maxReplicas  a/owner b/owner  - _`,
	} {
		for names := strings.Fields(pairs); len(names) > 0; names = names[2:] {
			a, b := names[0], names[1]
			if finds(a, b) != want || finds(b, a) != want {
				t.Errorf("%s and %s are near: %v, want %v", a, b, !want, want)
			}
		}
	}
}
