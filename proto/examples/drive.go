// Steers a robot away from the nearer wall, with net/http.
//
//	HEBBD_TOKEN=$(hebbd token) go run drive.go
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
)

type object = map[string]any

var url = strings.TrimSuffix(os.Getenv("HEBBD_URL"), "/")
var reply struct {
	Result struct {
		Session     string
		Tick        int
		Observation []float64
	}
	Error *struct{ Message string }
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func call(method string, params object) {
	body := must(json.Marshal(object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
	request := must(http.NewRequest("POST", url+"/rpc", bytes.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+os.Getenv("HEBBD_TOKEN"))
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		log.Fatal(err)
	}
	if reply.Error != nil {
		log.Fatal(reply.Error.Message)
	}
}

func main() {
	if url == "" {
		url = "http://127.0.0.1:4322"
	}
	call("session.create", object{"world": "maze", "controller": "client", "seed": 1})
	session := reply.Result.Session
	for step := 0; step < 25; step++ {
		// The rangefinders run from left to right, and rise as a wall nears.
		turn := reply.Result.Observation[7] - reply.Result.Observation[3]
		call("session.step", object{"session": session, "ticks": 4, "action": turn})
	}
	fmt.Printf("Drove %d ticks: %s/#session=%s\n", reply.Result.Tick, url, session)
}
