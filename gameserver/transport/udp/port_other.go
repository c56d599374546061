//go:build !linux

package udp

import "net"

func openPort(conn *net.UDPConn, take taker) port { return openPlainPort(conn, take) }
