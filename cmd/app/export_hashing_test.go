package app

// The tests here make hundreds of accounts. Package accounts tests the real cost of a hash.
func init() { passwordMemoryKiB = 64 }
