// Checks checkpoints and proofs with Go's own transparency-log code.
// It reads a list of cases as JSON, and prints for each an error message, or "" if it holds.
package main

import (
	"encoding/json"
	"errors"
	"log"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

// With Older, Proof is a consistency proof. Without, it proves that Record is at Index.
type testCase struct {
	Key, Note, Older, Record string
	Index                    int64
	Proof                    []tlog.Hash
}

func open(signed, key string) (tlog.Tree, error) {
	verifier, err := note.NewVerifier(key)
	if err != nil {
		return tlog.Tree{}, err
	}
	opened, err := note.Open([]byte(signed), note.VerifierList(verifier))
	if err != nil {
		return tlog.Tree{}, err
	}
	lines := strings.Split(opened.Text, "\n")
	size, badSize := strconv.ParseInt(lines[1], 10, 64)
	root, badRoot := tlog.ParseHash(lines[2])
	return tlog.Tree{N: size, Hash: root}, errors.Join(badSize, badRoot)
}

func check(c testCase) error {
	tree, err := open(c.Note, c.Key)
	if err != nil {
		return err
	}
	if c.Older == "" {
		return tlog.CheckRecord(c.Proof, tree.N, tree.Hash, c.Index, tlog.RecordHash([]byte(c.Record)))
	}
	older, err := open(c.Older, c.Key)
	if err != nil {
		return err
	}
	return tlog.CheckTree(c.Proof, tree.N, tree.Hash, older.N, older.Hash)
}

func main() {
	var cases []testCase
	if err := json.NewDecoder(os.Stdin).Decode(&cases); err != nil {
		log.Fatal(err)
	}
	results := make([]string, len(cases))
	for at, c := range cases {
		if err := check(c); err != nil {
			results[at] = err.Error()
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(results); err != nil {
		log.Fatal(err)
	}
}
