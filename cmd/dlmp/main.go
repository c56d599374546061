// Command dlmp is the Downlink game server.
package main

import "dlmp/cmd/app"

func main() { app.Main(app.Options{}) }
