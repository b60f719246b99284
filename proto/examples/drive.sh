#!/usr/bin/env bash
# Steers a robot away from the nearer wall, with curl and jq.
#
#   HEBBD_TOKEN=$(hebbd token) ./drive.sh
set -euo pipefail
url=${HEBBD_URL:-http://127.0.0.1:4322}
url=${url%/}

# The header comes from a pipe, since other users can read a command's arguments.
call() {
  curl --silent --show-error "$url/rpc" --header @<(echo "Authorization: Bearer $HEBBD_TOKEN") \
    --json "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"$1\", \"params\": $2}" |
    jq --exit-status '.result // error(.error.message)'
}

state=$(call session.create '{"world": "maze", "controller": "client", "seed": 1}')
session=$(jq --raw-output .session <<<"$state")
for _ in {1..25}; do
  # The rangefinders run from left to right, and rise as a wall nears.
  step=$(jq --arg session "$session" \
    '{$session, ticks: 4, action: (.observation[7] - .observation[3])}' <<<"$state")
  state=$(call session.step "$step")
done
echo "Drove $(jq .tick <<<"$state") ticks: $url/#session=$session"
