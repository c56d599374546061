//go:build !unix

package main

import "log"

func main() {
	log.SetFlags(0)
	log.Fatal("run-ranked: this needs Linux or macOS; on Windows, use WSL")
}
