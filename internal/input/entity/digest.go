package entity

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"iter"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// A digest is 128 bits of a SHA-256. The content itself would be an exact name, but every fact would repeat it.
type digest [16]byte

func digestOf(content []byte) digest {
	sum := sha256.Sum256(content)
	return digest(sum[:len(digest{})])
}

// with returns the digest of d and some more texts.
func (d digest) with(texts ...string) digest {
	content := append(make([]byte, 0, 128), d[:]...)
	for _, text := range texts {
		content = append(append(content, 0), text...)
	}
	return digestOf(content)
}

const (
	generatedPrefix = "e-"
	nameSize        = len(generatedPrefix) + 2*len(digest{})
)

func (d *digest) appendName(dst []byte) []byte {
	return hex.AppendEncode(append(dst, generatedPrefix...), d[:])
}

func (d digest) symbol(pos edn.Pos) edn.Value {
	return edn.Value{Kind: edn.Symbol, Pos: pos, Text: string(d.appendName(make([]byte, 0, nameSize)))}
}

// parseGenerated undoes [digest.symbol].
func parseGenerated(text string) (d digest, ok bool) {
	digits, ok := strings.CutPrefix(text, generatedPrefix)
	if !ok || len(digits) != hex.EncodedLen(len(d)) {
		return d, false
	}
	_, err := hex.Decode(d[:], []byte(digits))
	return d, err == nil
}

func isGenerated(text string) bool {
	_, ok := parseGenerated(text)
	return ok
}

// GeneratedNames yields the generated names among the arguments in the canonical text of a fact.
func GeneratedNames(fact []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := fact; ; {
			at := bytes.Index(rest, []byte(" "+generatedPrefix))
			if rest = rest[at+1:]; at < 0 || len(rest) <= nameSize {
				return
			}
			if (rest[nameSize] == ' ' || rest[nameSize] == ')') && isGenerated(string(rest[:nameSize])) && !yield(rest[:nameSize]) {
				return
			}
		}
	}
}

// NamesItsSubject reports whether the canonical text of a fact gives the unique value that its subject is named by.
func NamesItsSubject(fact []byte) bool {
	attribute, rest, _ := strings.Cut(string(fact[1:len(fact)-1]), " ")
	subject, value, _ := strings.Cut(rest, " ")
	d, generated := parseGenerated(subject)
	return generated && d == digestOf([]byte("["+attribute+" "+value+"]"))
}

// key is what claims are kept under. Names that share one only make a second choice needlessly.
func (d *digest) key() uint64 { return binary.LittleEndian.Uint64(d[:]) }
