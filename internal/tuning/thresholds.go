package tuning

import (
	"time"

	"github.com/tms/tms/internal/invariants"
)

const shrink = invariants.Shrink

// Joins.
const (
	// PollEvery rows take well under a millisecond, so cancellation is noticed that soon.
	PollEvery = 1 << 11

	// BatchLen conclusions, or partial matches, fit in the first-level cache.
	BatchLen = max(5, 512/shrink)

	// WorthBulk is the fewest rows that repay a pass over them for each step of a plan.
	WorthBulk = max(2, 8/shrink)

	// SmallTable is the number of rows up to which scanning beats keeping an index.
	SmallTable = 8 / shrink

	// CrowdedKey is the fan-out from which a second way to the same rows repays an index, or a semi-join its memory.
	CrowdedKey = max(1, 16/shrink)

	// LabelsPerRow can be read for the cost of joining one row.
	LabelsPerRow = 8

	// OrderingCost is what building a B-tree of a table costs, in scans of it.
	OrderingCost = 32 / shrink

	// WorthOrdering is the fewest rows for which a B-tree beats a scan.
	WorthOrdering = 256 / shrink

	// SemiJoinMisses more misses than hits show that the keys of a semi-join do not repeat.
	SemiJoinMisses = 1 << 12

	// MostSemiJoined keys and rows keep the memory of one semi-join within about a megabyte.
	MostSemiJoined = 1 << 16

	// LongList elements take longer to search again than an index of them takes to find.
	LongList = max(2, 32/shrink)

	// MostSearchedLists bounds the indexes of elements that one runner keeps.
	MostSearchedLists = 1 << 10

	// CachedRows is about how many rows stay in the processor's cache. Loading ahead pays only above it.
	CachedRows = 1 << 15 / shrink / shrink

	// PrefetchedRows of each probe are as many as a search for one support is likely to reach.
	PrefetchedRows = 4

	// WorthPrefetching is the fewest searches whose cache misses are enough to overlap.
	WorthPrefetching = max(2, 4/shrink)

	// MostPrefetchedRules bounds the joins that prefetching runs, since a search often ends at the first.
	MostPrefetchedRules = 8
)

// Sharing a join between goroutines.
const (
	// WorthSharing rows to examine repay waking the workers.
	WorthSharing = 1 << 15 / shrink / shrink

	// SharedWorkPerRow is the fewest rows examined for each new conclusion. Below it, adding rows, which is serial, is most of the cost.
	SharedWorkPerRow = 4 / shrink

	// MostShared conclusions end a round, so that they are still in cache when the writer adds them.
	MostShared = 1 << 15 / shrink

	// MostThreads can be kept busy by one writer.
	MostThreads = 16
)

// Chaining.
const (
	// WorthPlanning is the fewest changed rows that repay any thought about how to join them.
	WorthPlanning = max(3, 64/shrink)

	// LargeRound is the number of changed rows whose consequences no longer fit in the cache.
	LargeRound = 1024 / shrink

	// ClosurePart rows of a large round are joined before the rest. Their closure should fit in the cache.
	ClosurePart = max(1, 128/shrink)

	// ManyRules read one relation before a load into it joins each in full, rather than handing each every row.
	ManyRules = max(2, 32/shrink)

	// MostFullJoins may stand in for a rule's changes in one transaction. A few cost a few times what must be found anyway.
	MostFullJoins = 4

	// WorthRouting rules under one key of an index repay a probe of a sibling literal to tell them apart.
	WorthRouting = ManyRules / 2

	// MostRoutes bounds those probes, which every new row pays.
	MostRoutes = 16

	// CrowdedTie rows examined for one functional key make its outcome worth remembering for the rest of the level.
	CrowdedTie = 32 / shrink

	// ProbeCost and PlanningCost are in rows of a plain pass over a table.
	ProbeCost    = 2 / shrink
	PlanningCost = 256 / shrink

	// SortedPerLifted premises can be sorted into strata for the cost of fitting one among the others.
	SortedPerLifted = max(1, 8/shrink)
)

// Withdrawal. Its unit of cost is the fall: taking out one belief that needs no search for another
// support, which costs about as much as deriving it did.
const (
	// SearchCost is that of a belief for which another support must be sought.
	SearchCost = 8

	// RestartSlack keeps a small knowledge base, where either way is quick, from restarting.
	RestartSlack = 2048 * SearchCost

	// WorthForecasting is the fewest rows at which a withdrawal that is begun and given up is felt.
	WorthForecasting = 1 << 14 / shrink / shrink

	// SuspectsPerCheck are found between two looks at whether to restart.
	SuspectsPerCheck = 256 / shrink

	// SweepSlack, in rows, keeps a small knowledge base from being swept at every edit.
	SweepSlack = 1 << 13
)

// Storage.
const (
	// CachedSlots is the size up to which a table's set of rows is in cache anyway, and is not prefetched.
	CachedSlots = 1 << 16 / shrink / shrink

	// CachedWords is the same for an arena.
	CachedWords = 1 << 16 / shrink / shrink

	// WorthReviewing is the fewest rows in a batch whose runs say anything about how to cluster a table.
	WorthReviewing = max(3, 128/shrink)

	// SearchableBucket rows are searched for one to remove about as quickly as a table of places is read.
	SearchableBucket = max(1, 128/shrink)

	// WorthHalving is the fewest antecedents whose sort into lists of dependents repays a second goroutine.
	WorthHalving = 1 << 16 / shrink / shrink

	// ListingCost is that of adding one link to the lists of dependents, in links sorted afresh.
	ListingCost = 8

	// MostBackdated beliefs are examined to make one old enough for a support. Beyond that, withdrawing is the cheaper.
	MostBackdated = 48

	// FewestPrefetched suspects have cache misses enough to overlap, and the rows of MostPrefetched stay in cache until their turn.
	FewestPrefetched = max(2, 6/shrink)
	MostPrefetched   = max(3, 32/shrink)
)

// The cross-checks of loaded files.
const (
	// AuditedPerRow values of a column are looked at for each row read, so that a small load stays cheap in a large base.
	AuditedPerRow = 64

	// AuditedPerFile rows are added to those of a file, whose load is no single edit and can afford a wider look.
	AuditedPerFile = 1 << 10

	// AuditedForOrder rows of a table are enough to show which of its columns holds the values of another.
	AuditedForOrder = 128

	// MostFolded rows, on the smaller side of a join, bound the map that a search for lookalikes builds.
	MostFolded = 1 << 16
)

// Doubt.
const (
	// LinksPerRow can be added to the lists of dependents for the cost of joining one row.
	LinksPerRow = 8 * shrink

	// FreeTracing rows are joined in about the time that the smallest lists of dependents take to set up.
	FreeTracing = 64

	// DoubtSlack changes, beyond an eighth of all rows, cost more to follow than doubt does to work out afresh.
	DoubtSlack = 1 << 12
)

// Loading and asking.
const (
	// WorthReadingAhead bytes of one input repay a second goroutine.
	WorthReadingAhead = 128 << 10

	// ChunksAhead is enough to hide the jitter of the reader and of the writer, and few enough to stay in cache.
	ChunksAhead = 4

	// PreparedQueries are more than a service repeats, and bound what a reader keeps of those that never come again.
	PreparedQueries = 256
)

// Layers.
const (
	// BriefRows can be joined, indexed or folded in within about a quarter of a millisecond, which is as long as a write may keep readers out.
	BriefRows = 1 << 11

	// ReadersPatience is how long a write waits for readers to leave. It is about what a first layer and its plans cost instead.
	ReadersPatience = 100 * time.Microsecond

	// RowBytes is about what a row takes, with its label and its share of the indexes.
	RowBytes = 48

	// LayerBytes is about what a layer takes before it has any row.
	LayerBytes = 16 << 10

	// RuleBytes is about what a layer's copy of each rule adds.
	RuleBytes = 5 << 10

	// RowsPerRule can be copied in the time that a rule takes.
	RowsPerRule = 16

	// SmallLayer rows are copied to the next layer at about the cost of making it. No layer of one edit has more, however it is shrunk.
	SmallLayer = max(256/shrink, 16)

	// LayerRatio is how much larger a layer is than those above it, before it is left as it is.
	LayerRatio = 4

	// MostMerged rows take a few milliseconds to copy.
	MostMerged = 1 << 15

	// MostRevisions of tables are remembered. A layer that is further behind visits every table, which costs about as much as they did.
	MostRevisions = 1 << 12 / shrink

	// MostLayers each cost a ground read one probe.
	MostLayers = 8

	// LayerRent is about what a write loses by being made in a layer, in rows copied.
	LayerRent = 4

	// WorthFlatteningAside rows take longer to copy than a write should be kept waiting.
	WorthFlatteningAside = 1 << 15 / shrink
)

// Searches for edits.
const (
	// MostCutSteps outside proofs take some tens of milliseconds, which is as much as one trial should cost to learn from.
	MostCutSteps = 1 << 16 / shrink / shrink

	// MostInstances of one pattern can each be tried in a few milliseconds.
	MostInstances = 256

	// MostCandidates make each call of the solver cost about a millisecond. Beyond them, a pattern is only sampled.
	MostCandidates = 1 << 12

	// FewCandidates can all be tried in pairs, so even what an unlikely one asks for is tried in full.
	FewCandidates = 64

	// Patience is how many failures in a row take about a second. They are more than all the sets of ten edits.
	Patience = 1 << 11

	// SampledInstances stand in for a pattern that has too many.
	SampledInstances = 12

	// StepsPerGuess bounds the search for likely instances, which most often takes two or three for each.
	StepsPerGuess = 64

	// Stalled is how many failures in a row show that the next answer in order may never come. They take some milliseconds.
	Stalled = 1 << 8

	// FailuresToWiden in a row show that the cuts are too weak, and repay as many trials to find a stronger one.
	FailuresToWiden = 16
)

// Commits to a database.
const (
	// SmallWrite is the most bytes of forms in a write that shares a commit.
	SmallWrite = 32 << 10

	// WritesPerCommit bounds how long the first write of a commit waits for the others to settle.
	WritesPerCommit = 256
)
