#!/usr/bin/env bash
# Steers a robot away from the nearer wall, with curl and jq.
#
#   HEBBD_TOKEN=$(hebbd token) ./drive.sh
#
# Set MAP to hard-maze or kheperax-standard for a robot that takes two numbers.
set -euo pipefail
url=${HEBBD_URL:-http://127.0.0.1:4322}
url=${url%/}
map=${MAP:-two-detours}

# The header comes from a pipe, since other users can read a command's arguments.
call() {
  curl --silent --show-error "$url/rpc" --header @<(echo "Authorization: Bearer $HEBBD_TOKEN") \
    --json "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"$1\", \"params\": $2}" |
    jq --exit-status '.result // error(.error.message)'
}

# The rangefinders run from left to right.
case $map in
medium-maze | hard-maze) steer='[.[1] - .[3], 1]' ;; # turn and speed, from distances
kheperax-standard) steer='[.[2], .[0]]' ;;           # the left and right wheels, from distances
*) steer='[.[7] - .[3]]' ;;                          # the turn; these rise as a wall nears
esac

create=$(jq --null-input --arg map "$map" '{world: "maze", controller: "client", $map, seed: 1}')
state=$(call session.create "$create")
session=$(jq --raw-output .session <<<"$state")
for _ in {1..25}; do
  step=$(jq --arg session "$session" \
    "{\$session, ticks: 4, action: (.observation | $steer)}" <<<"$state")
  state=$(call session.step "$step")
done
echo "Drove $(jq .tick <<<"$state") ticks: $url/#session=$session"
