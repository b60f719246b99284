// Steers a robot away from the nearer wall, with net/http.
//
//	HEBBD_TOKEN=$(hebbd token) go run drive.go
//
// Set MAP to hard-maze or kheperax-standard for a robot that takes two numbers.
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
var mapName = os.Getenv("MAP")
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

// The rangefinders run from left to right.
func steer(seen []float64) []float64 {
	switch mapName {
	case "medium-maze", "hard-maze":
		return []float64{seen[1] - seen[3], 1} // turn and speed, from distances
	case "kheperax-standard":
		return []float64{seen[2], seen[0]} // the left and right wheels, from distances
	default:
		return []float64{seen[7] - seen[3]} // the turn, from readings that rise as a wall nears
	}
}

func main() {
	if url == "" {
		url = "http://127.0.0.1:4322"
	}
	if mapName == "" {
		mapName = "two-detours"
	}
	call("session.create", object{"world": "maze", "controller": "client", "map": mapName, "seed": 1})
	session := reply.Result.Session
	for step := 0; step < 25; step++ {
		action := steer(reply.Result.Observation)
		call("session.step", object{"session": session, "ticks": 4, "action": action})
	}
	fmt.Printf("Drove %d ticks: %s/#session=%s\n", reply.Result.Tick, url, session)
}
