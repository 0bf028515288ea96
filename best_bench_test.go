package tms_test

import (
	"bufio"
	"container/heap"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tms/tms"
)

const shortestPaths = `(set/least cost) (cost 0 0)
	(implies (and (cost ?a ?c) (road ?a ?b ?km) (evaluate ?d (+ ?c ?km))) (cost ?b ?d))
	`

// A leg is a place, and how far it is.
type leg struct{ to, km int }

type legs []leg

func (q *legs) Len() int           { return len(*q) }
func (q *legs) Less(i, j int) bool { return (*q)[i].km < (*q)[j].km }
func (q *legs) Swap(i, j int)      { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *legs) Push(x any)         { *q = append(*q, x.(leg)) }

func (q *legs) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

// dijkstra reads a road from each line, and counts the places that can be reached from place 0.
func dijkstra(text string) (reached int) {
	var roads []legs
	var best []int
	for lines := bufio.NewScanner(strings.NewReader(text)); lines.Scan(); {
		words := strings.Fields(strings.Trim(lines.Text(), "()"))
		from, to := must(strconv.Atoi(words[1])), must(strconv.Atoi(words[2]))
		for len(roads) <= max(from, to) {
			roads, best = append(roads, nil), append(best, math.MaxInt)
		}
		roads[from] = append(roads[from], leg{to, must(strconv.Atoi(words[3]))})
	}
	best[0] = 0
	for queue := (&legs{{0, 0}}); queue.Len() > 0; {
		at := heap.Pop(queue).(leg)
		if at.km > best[at.to] {
			continue
		}
		reached++
		for _, road := range roads[at.to] {
			if km := at.km + road.km; km < best[road.to] {
				best[road.to] = km
				heap.Push(queue, leg{road.to, km})
			}
		}
	}
	return reached
}

// BenchmarkShortestPaths reports the time of a load of a million roads over that of a plain Dijkstra on the same text, and
// then the time of a change to one weight.
func BenchmarkShortestPaths(b *testing.B) {
	const count, side = 1_000_000, 500
	random := rand.New(rand.NewPCG(1, 2))
	for _, graph := range []struct {
		name string
		road func(i int) (from, to int)
	}{
		{"random", func(i int) (int, int) { return i / 5, random.IntN(count / 5) }},
		{"grid", func(i int) (int, int) {
			return i / 4, (i/4 + side*side + [...]int{1, -1, side, -side}[i%4]) % (side * side)
		}},
		{"line", func(i int) (int, int) { return i, i + 1 }},
	} {
		roads := make([]string, count)
		for i := range roads {
			from, to := graph.road(i)
			roads[i] = fmt.Sprintf("(road %d %d %d)", from, to, 1+random.IntN(1000))
		}
		text := strings.Join(roads, "\n")
		var e *tms.Engine
		b.Run(graph.name+"/load", func(b *testing.B) {
			var plain, ours time.Duration
			for b.Loop() {
				start := time.Now()
				reached := dijkstra(text)
				plain, start = plain+time.Since(start), time.Now()
				e = loaded(b, tms.Options{}, shortestPaths+text)
				if ours += time.Since(start); must(e.Count(b.Context(), must(e.NewQuery("(cost ?a ?c)")))).Count != reached {
					b.Fatal("the counts differ")
				}
			}
			b.ReportMetric(float64(ours)/float64(plain), "dijkstras")
		})
		b.Run(graph.name+"/weight", func(b *testing.B) {
			if e == nil || e.Prepare(b.Context()) != nil {
				b.Skip("it needs the load")
			}
			for b.Loop() {
				i := random.IntN(count)
				was := roads[i]
				roads[i] = fmt.Sprintf("%s %d)", was[:strings.LastIndexByte(was, ' ')], 1+random.IntN(1000))
				must(e.Transact(b.Context(), tms.Retract(was), tms.Tell(roads[i])))
			}
		})
	}
}
