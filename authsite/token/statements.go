package token

// DeviceStatement returns the bytes that a device signs to ask the site for a login to the session
// with this nonce on the game server with this id.
func DeviceStatement(audience, nonce string) []byte {
	return []byte("dlmp login v1\n" + audience + "\n" + nonce)
}

// RankedStatement returns the bytes that a device signs to use the ranked queue as whoever plays from it, during one
// visit to the game server with this id. No login form accepts that signature.
func RankedStatement(server, visit string) []byte {
	return []byte("dlmp ranked v1\n" + server + "\n" + visit)
}
