module github.com/tms/tms

go 1.26

require (
	github.com/agnivade/levenshtein v1.2.2 // indirect
	github.com/emirpasic/gods v1.18.1 // indirect
	github.com/google/btree v1.1.3 // indirect
	github.com/spf13/pflag v1.1.0 // indirect
)
