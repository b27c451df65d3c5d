// A daemon for paced.c, which grants $SHARE percent of the time.
package main

import (
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"strconv"
	"time"
)

func serve(line net.Conn, share int) {
	var took uint32
	paidUntil := time.Now()
	for binary.Read(line, binary.LittleEndian, &took) == nil {
		if earliest := time.Now().Add(-50 * time.Millisecond); paidUntil.Before(earliest) {
			paidUntil = earliest
		}
		paidUntil = paidUntil.Add(time.Duration(took) * time.Microsecond * 100 / time.Duration(share))
		time.Sleep(time.Until(paidUntil))
		line.Write([]byte("!"))
	}
}

func main() {
	share, _ := strconv.Atoi(os.Getenv("SHARE"))
	listener, _ := net.Listen("unix", os.Getenv("SOCKET"))
	fmt.Println("ready")
	for {
		line, _ := listener.Accept()
		go serve(line, share)
	}
}
